/**
 * What lies beneath a driver: its sockets, the trust in a source's certificate, and the memory that
 * arriving rows may take.
 */
package dev.culvert.worker.sources.sockets;
