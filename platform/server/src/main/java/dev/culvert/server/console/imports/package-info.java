/** The console's pages for imports. */
package dev.culvert.server.console.imports;
