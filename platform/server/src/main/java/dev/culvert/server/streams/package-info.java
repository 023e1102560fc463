/** Streams and their publish keys, and the platform's end of the publishing protocol. */
package dev.culvert.server.streams;
