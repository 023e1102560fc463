package dev.culvert.datasets.sql.protocol;

import dev.culvert.datasets.engine.Sql;
import dev.culvert.store.types.Column;
import java.util.List;

/**
 * Rows that users' SQL may read.
 *
 * @param query the platform's own SQL, which gives the columns from the files
 * @param files all that the query opens, as local paths
 * @param bytes the size of the files
 * @param widestRow in bytes, which decides how many rows are fetched at once
 */
public record Table(
    List<Column> columns, String query, List<String> files, long rows, long bytes, long widestRow) {

  /** A table without rows, against which SQL can be checked. */
  public static Table empty(List<Column> columns) {
    String nulls =
        Sql.list(
            columns, it -> "NULL::" + Sql.type(it.type()) + " AS " + Sql.identifier(it.name()));
    return new Table(columns, "SELECT " + nulls + " WHERE false", List.of(), 0, 0, 0);
  }

  /** The same rows, with the columns of these names cast to these types. */
  public Table cast(List<Column> to) {
    String casts =
        Sql.list(
            to,
            it -> "%1$s::%2$s AS %1$s".formatted(Sql.identifier(it.name()), Sql.type(it.type())));
    return new Table(
        to, "SELECT " + casts + " FROM (" + query + ")", files, rows, bytes, widestRow);
  }
}
