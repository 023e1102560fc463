/** Commands for automations, their runs and traces. */
package dev.culvert.cli.automations;
