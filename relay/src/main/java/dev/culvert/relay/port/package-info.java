/** Who is on each connection to the relay's port, and the limits that bind it. */
package dev.culvert.relay.port;
