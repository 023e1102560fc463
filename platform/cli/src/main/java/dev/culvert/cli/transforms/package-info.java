/** Commands for transforms. */
package dev.culvert.cli.transforms;
