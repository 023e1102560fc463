package dev.culvert.datasets.engine;

import static java.util.stream.Collectors.joining;

import dev.culvert.store.types.ColumnType;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Function;

/** Pieces of DuckDB's SQL. */
public final class Sql {
  private Sql() {}

  public static String literal(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static <T> String list(Collection<T> items, Function<T, String> sql) {
    return items.stream().map(sql).collect(joining(", "));
  }

  /** A table function over at least one file, which takes nothing from the files' paths. */
  public static String readParquet(Collection<Path> files) {
    return "read_parquet([%s], hive_partitioning = false)"
        .formatted(list(files, file -> literal(file.toString().replaceAll("[*?\\[]", "[$0]"))));
  }

  public static String type(ColumnType type) {
    return switch (type.kind()) {
      case LONG -> "BIGINT";
      case STRING -> "VARCHAR";
      case BINARY -> "BLOB";
      case BOOLEAN, INTEGER, DECIMAL, FLOAT, DOUBLE, DATE, TIMESTAMP, TIMESTAMPTZ ->
          type.toString();
    };
  }
}
