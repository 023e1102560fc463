/** The API of ontologies, tokens, the audit log and access after a restore. */
package dev.culvert.server.access;
