/** The {@code culvert} program's entry point, and what all of its commands share. */
package dev.culvert.cli;
