/** Opens a socket to a source, directly or through a relay and the site's agent. */
package dev.culvert.worker.tunnel;
