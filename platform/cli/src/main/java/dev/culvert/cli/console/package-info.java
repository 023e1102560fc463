/** The command that prints a link into the console. */
package dev.culvert.cli.console;
