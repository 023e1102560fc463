/** Saves a data directory to one archive, and makes one from it. */
package dev.culvert.serve.backup;
