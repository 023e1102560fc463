/**
 * One read-only session with a source, the same for every database: describe, read, digest, cancel.
 */
package dev.culvert.worker.sources.session;
