package dev.culvert.datasets.rows;

import dev.culvert.store.types.Column;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are read once, a batch at a time.
 *
 * <p>A source is only ever called on the thread that handed it over, so whatever it throws reaches
 * that caller as it is. Whoever opened the source closes it.
 */
public interface RowSource {
  /** Known before the first row, and the same on every call. */
  List<Column> columns();

  /**
   * Adds rows to an empty batch of this source's columns, stopping at the latest when it is full.
   *
   * @return false if no rows follow the ones just added; the source is then not called again
   */
  boolean fill(RowBatch batch);

  /** Rows of the Java values that {@link Values} lists. */
  static RowSource of(
      List<Column> columns, Iterable<? extends List<? extends @Nullable Object>> rows) {
    Iterator<? extends List<? extends @Nullable Object>> rest = rows.iterator();
    return new RowSource() {
      @Override
      public List<Column> columns() {
        return columns;
      }

      @Override
      public boolean fill(RowBatch batch) {
        while (!batch.isFull() && rest.hasNext()) {
          List<? extends @Nullable Object> row = rest.next();
          for (int i = 0; i < columns.size(); i++) {
            batch.column(i).put(row.get(i));
          }
          batch.endRow();
        }
        return rest.hasNext();
      }
    };
  }
}
