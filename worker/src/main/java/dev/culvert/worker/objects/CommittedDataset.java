package dev.culvert.worker.objects;

import dev.culvert.datasets.Changes;
import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.objects.writing.DatasetVersion;
import dev.culvert.proto.publishing.Row;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A dataset's transaction, as an object sync reads it. */
record CommittedDataset(Datasets datasets, Transaction at) implements DatasetVersion {
  /** An object is held in many forms as it is written: before and after, as text, in its change. */
  private static final int HEAP_PER_ROW = 64;

  @Override
  public long sequence() {
    return at.sequence();
  }

  @Override
  public long rows() {
    return at.rows();
  }

  @Override
  public List<Column> columns() {
    return at.columns();
  }

  @Override
  public void readAll(List<String> columns, Consumer<Row> rows) {
    drain(datasets.rows(at, columns), rows);
  }

  @Override
  public boolean readChanges(
      long afterSequence, List<String> columns, Consumer<Row> removed, Consumer<Row> added) {
    Optional<Changes> known = datasets.changes(afterSequence, at);
    if (known.isPresent()) {
      try (Changes changes = known.get()) {
        drain(changes.removed(columns.subList(0, 1)), removed);
        drain(changes.added(columns), added);
      }
    }
    return known.isPresent();
  }

  private static void drain(RowStream stream, Consumer<Row> rows) {
    try (stream) {
      RowCursor cursor = new RowCursor(stream);
      BoundedRow row = new BoundedRow(cursor);
      while (cursor.next()) {
        row.size = 0;
        rows.accept(row);
      }
    }
  }

  /** Fails the sync where a row would otherwise end the process for lack of memory. */
  private static final class BoundedRow implements Row {
    private final RowCursor cursor;
    private final long largest = Runtime.getRuntime().maxMemory() / HEAP_PER_ROW;
    private long size;

    BoundedRow(RowCursor cursor) {
      this.cursor = cursor;
    }

    @Override
    public @Nullable Object value(int column) {
      Object value = cursor.value(column);
      if (value instanceof String text) {
        size += text.length();
      } else if (value instanceof byte[] bytes) {
        size += bytes.length;
      }
      if (size > largest) {
        throw new CulvertException(
            ErrorCode.LIMIT_EXCEEDED,
            "a row's mapped values hold %s characters or bytes, and this Java heap allows an object %s"
                .formatted(size, largest),
            "Leave the large column out of the type, or start culvert serve with JAVA_OPTS=-Xmx%sm."
                .formatted(((size * HEAP_PER_ROW * 5 / 4) >> 20) + 1));
      }
      return value;
    }
  }
}
