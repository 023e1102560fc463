/** Secrets that are stored as hashes, or in private files. */
package dev.culvert.store.secrets;
