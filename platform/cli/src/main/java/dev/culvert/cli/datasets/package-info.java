/** Commands for datasets and their storage. */
package dev.culvert.cli.datasets;
