/** Serves the agent's package to sites. */
package dev.culvert.relay.downloads;
