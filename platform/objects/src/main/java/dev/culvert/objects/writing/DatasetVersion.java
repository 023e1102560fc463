package dev.culvert.objects.writing;

import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A dataset as one of its transactions left it. */
public interface DatasetVersion {
  /** A row's values, in the order of the columns asked for. Valid only during the call. */
  interface Row {
    @Nullable Object value(int column);
  }

  long sequence();

  long rows();

  List<Column> columns();

  /** Of a column that it is known to have. */
  default ColumnType type(String column) {
    return columns().stream()
        .filter(each -> each.name().equals(column))
        .findAny()
        .orElseThrow()
        .type();
  }

  void readAll(List<String> columns, Consumer<Row> rows);

  /**
   * Reads the net change since an earlier transaction. A changed row is both removed and added. A
   * removed row has only the first of the columns.
   *
   * @return false, having read nothing, if that change is not known
   */
  boolean readChanges(
      long afterSequence, List<String> columns, Consumer<Row> removed, Consumer<Row> added);
}
