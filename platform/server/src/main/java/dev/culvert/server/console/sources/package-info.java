/** The console's pages for connections and their tables. */
package dev.culvert.server.console.sources;
