package dev.culvert.worker.sources.session;

import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.values.CursorValue;
import dev.culvert.worker.sources.values.SourceColumn;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to read.
 *
 * @param sql as the user wrote it; the session checks that it only reads
 * @param cursor bound to each {@code ?}; with null nothing is bound, and {@code ?} is the source's
 * @param columnTypes the user's choice of type, by column name
 * @param scales of the columns whose {@link SourceColumn#scaleVaries}; a read asks the source for
 *     any that is missing
 */
public record SourceQuery(
    String sql,
    @Nullable CursorValue cursor,
    Map<String, ColumnType> columnTypes,
    Map<String, Integer> scales) {

  public SourceQuery(
      String sql, @Nullable CursorValue cursor, Map<String, ColumnType> columnTypes) {
    this(sql, cursor, columnTypes, Map.of());
  }

  public SourceQuery(String sql) {
    this(sql, null, Map.of());
  }

  public SourceQuery from(CursorValue other) {
    return new SourceQuery(sql, other, columnTypes, scales);
  }

  public SourceQuery withScales(Map<String, Integer> known) {
    return new SourceQuery(sql, cursor, columnTypes, known);
  }

  /** The column as a read of this query gives it. */
  public SourceColumn scaled(SourceColumn column) {
    return column.scaleVaries() ? column.withScale(scales.getOrDefault(column.name(), 0)) : column;
  }
}
