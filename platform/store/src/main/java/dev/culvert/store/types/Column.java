package dev.culvert.store.types;

/** A column of a dataset or a query's result. The name keeps the source's spelling. */
public record Column(String name, ColumnType type) {}
