/** Commands for the platform's own processes and keys. */
package dev.culvert.cli.nodes;
