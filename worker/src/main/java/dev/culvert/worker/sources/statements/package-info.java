/**
 * Checks that a user's query is one SELECT that only reads, and that each {@code ?} in it is sound.
 */
package dev.culvert.worker.sources.statements;
