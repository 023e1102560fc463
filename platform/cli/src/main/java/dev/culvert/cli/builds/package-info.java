/** Commands that list, show, cancel and wait for builds. */
package dev.culvert.cli.builds;
