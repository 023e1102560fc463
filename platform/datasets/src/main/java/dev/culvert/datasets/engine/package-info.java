/** DuckDB inside the platform's process, for comparing and for writing Parquet. */
package dev.culvert.datasets.engine;
