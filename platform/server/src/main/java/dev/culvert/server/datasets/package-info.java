/** The API of datasets and their storage, and the Iceberg REST catalog. */
package dev.culvert.server.datasets;
