package dev.culvert.worker.sources;

import dev.culvert.store.types.ColumnType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to read.
 *
 * @param sql as the user wrote it; the session checks that it only reads
 * @param cursor bound to each {@code ?}; with null nothing is bound, and {@code ?} is the source's
 * @param columnTypes the user's choice of type, by column name
 */
public record SourceQuery(
    String sql, @Nullable Cursor cursor, Map<String, ColumnType> columnTypes) {

  public SourceQuery(String sql) {
    this(sql, null, Map.of());
  }
}
