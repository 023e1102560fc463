/** Builds an import: connect, read, check, compare and commit. */
package dev.culvert.worker.imports;
