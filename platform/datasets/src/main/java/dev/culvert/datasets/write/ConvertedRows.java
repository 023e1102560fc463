package dev.culvert.datasets.write;

import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import dev.culvert.store.types.ValueConverter;
import dev.culvert.store.types.ValueText;
import java.util.List;
import java.util.Optional;

/** The rows that a dataset holds, under the columns that it is about to have. */
final class ConvertedRows implements RowStream {
  private final RowStream held;
  private final RowCursor cursor;
  private final List<Column> columns;
  private final int[] origins;
  private final boolean replaced;

  /**
   * Columns are matched by name, and a new one is null.
   *
   * @param replaced whether all these rows are about to be replaced, so that a value with no exact
   *     form in its new type may become null
   */
  ConvertedRows(RowStream held, List<Column> columns, boolean replaced) {
    this.held = held;
    this.cursor = new RowCursor(held);
    this.columns = columns;
    this.replaced = replaced;
    List<String> names = held.columns().stream().map(Column::name).toList();
    this.origins = columns.stream().mapToInt(column -> names.indexOf(column.name())).toArray();
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public boolean fill(RowBatch batch) {
    while (!batch.isFull()) {
      if (!cursor.next()) {
        return false;
      }
      for (int i = 0; i < origins.length; i++) {
        if (origins[i] < 0) {
          batch.column(i).putNull();
        } else {
          copy(cursor.vector(origins[i]), batch.column(i));
        }
      }
      batch.endRow();
    }
    return true;
  }

  @Override
  public void close() {
    held.close();
  }

  private void copy(ColumnVector from, ColumnVector to) {
    ColumnType type = to.column().type();
    if (from.column().type().equals(type)) {
      to.putFrom(from, cursor.row());
      return;
    }
    Object value = from.get(cursor.row());
    Optional<?> converted = value == null ? Optional.empty() : convert(value, type);
    if (converted.isPresent() && putIfInRange(to, converted.get())) {
      return;
    }
    if (value != null && !replaced) {
      throw new CulvertException(
          ErrorCode.SCHEMA_CHANGED,
          "the column \"%s\" is now %s, and the dataset keeps a %s value that does not fit that"
              .formatted(to.column().name(), type, from.column().type()),
          "Choose a type that holds both with columnTypes, or give up the rows that the source no"
              + " longer has with --reconcile.");
    }
    to.putNull();
  }

  /** A dataset's dates and times cover fewer years than Java's. */
  private static boolean putIfInRange(ColumnVector to, Object value) {
    try {
      to.put(value);
      return true;
    } catch (CulvertException e) {
      if (e.code() != ErrorCode.VALUE_NOT_REPRESENTABLE) {
        throw e;
      }
      return false;
    }
  }

  private static Optional<?> convert(Object value, ColumnType type) {
    if (value instanceof byte[] || type.kind() == Kind.BINARY) {
      return Optional.empty();
    } else if (value instanceof Float number && type.kind() == Kind.DOUBLE) {
      return Optional.of(number.doubleValue());
    } else if (value instanceof Double number && type.kind() == Kind.FLOAT) {
      return Optional.of(number.floatValue()).filter(it -> number.equals(it.doubleValue()));
    }
    return ValueConverter.nearest(ValueText.of(value), type);
  }
}
