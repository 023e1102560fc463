/** The console's pages for health checks. */
package dev.culvert.server.console.health;
