/** Commands for health checks. */
package dev.culvert.cli.health;
