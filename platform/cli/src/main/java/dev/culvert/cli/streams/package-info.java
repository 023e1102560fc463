/** Commands for streams and their publish keys. */
package dev.culvert.cli.streams;
