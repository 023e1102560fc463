/** The console's pages for agents. */
package dev.culvert.server.console.agents;
