package dev.culvert.datasets.rows;

import dev.culvert.store.types.Column;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a source one row at a time. It starts before the first. */
public final class RowCursor {
  private final RowSource source;
  private final RowBatch batch;
  private boolean more = true;
  private int row = -1;

  public RowCursor(RowSource source) {
    this(source, Integer.MAX_VALUE);
  }

  /** A cursor that takes at most {@code readAhead} rows from the source at once. */
  public RowCursor(RowSource source, int readAhead) {
    this.source = source;
    this.batch = new RowBatch(source.columns(), readAhead);
  }

  public List<Column> columns() {
    return batch.columns();
  }

  public boolean next() {
    row++;
    while (row >= batch.rows()) {
      if (!more) {
        return false;
      }
      more = batch.refill(source);
      row = 0;
    }
    return true;
  }

  public boolean isNull(int column) {
    return batch.column(column).isNull(row);
  }

  /** The value as {@link Values} lists it. */
  public @Nullable Object value(int column) {
    return batch.column(column).get(row);
  }

  public List<@Nullable Object> values() {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < columns().size(); i++) {
      values.add(value(i));
    }
    return values;
  }

  /** The value as {@link Values#text} writes it. */
  public @Nullable String text(int column) {
    Object value = value(column);
    return value == null ? null : Values.text(value);
  }

  /** With {@link #row}, gives a value without making an object of it. */
  public ColumnVector vector(int column) {
    return batch.column(column);
  }

  /** The current row's place in each {@link #vector}. */
  public int row() {
    return row;
  }
}
