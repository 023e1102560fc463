/** One Iceberg table's schema, files, key indexes and versions. */
package dev.culvert.datasets.table;
