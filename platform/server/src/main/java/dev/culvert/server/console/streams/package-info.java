/** The console's pages for streams. */
package dev.culvert.server.console.streams;
