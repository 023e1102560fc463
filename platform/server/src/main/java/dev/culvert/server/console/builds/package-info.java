/** The console's pages for builds. */
package dev.culvert.server.console.builds;
