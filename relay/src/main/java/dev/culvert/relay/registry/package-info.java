/** The relay's calls to the server, and its own certificate. */
package dev.culvert.relay.registry;
