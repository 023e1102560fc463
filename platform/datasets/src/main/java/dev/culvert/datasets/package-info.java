/** Datasets: Iceberg tables whose pointers are in PostgreSQL. Start at {@code Datasets}. */
package dev.culvert.datasets;
