/** The console's pages for datasets. */
package dev.culvert.server.console.datasets;
