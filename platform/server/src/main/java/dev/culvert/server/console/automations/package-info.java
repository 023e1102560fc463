/** The console's pages for automations and traces. */
package dev.culvert.server.console.automations;
