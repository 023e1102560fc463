/** Joins a worker's connection to an agent's, under a grant. */
package dev.culvert.relay.tunnels;
