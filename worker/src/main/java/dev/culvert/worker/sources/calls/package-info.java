/**
 * Answers the server's calls about sources: check a definition, test a connection, explore tables.
 */
package dev.culvert.worker.sources.calls;
