/** The console's pages for transforms. */
package dev.culvert.server.console.transforms;
