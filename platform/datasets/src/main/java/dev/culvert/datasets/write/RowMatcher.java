package dev.culvert.datasets.write;

import dev.culvert.datasets.engine.ParquetWriter;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowEquality;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.TableFiles;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cancels the rows of a full read against the rows held, as both stream past.
 *
 * <p>A table read twice comes in much the same order, so a window that slides over the held rows
 * meets nearly every unchanged row, and such a row is never encoded or written. Order decides speed
 * alone: whatever is not matched here, on either side, goes on to the comparison in DuckDB.
 */
final class RowMatcher implements AutoCloseable {
  /** Batches with wider rows would make the window too large for the heap. */
  static final long MAX_ROW_BYTES = 1 << 20;

  private static final int WINDOW = 4;

  private final Workspace work;
  private final RowStream held;
  private final int[] hashed;
  private final ReadPosition readPosition;
  private final List<HeldBatch> window = new ArrayList<>();
  private final Deque<RowBatch> spare = new ArrayDeque<>();
  private final RowBatch unmatchedRead;
  private final RowBatch unmatchedHeld;
  private final Path file;
  private final DataFileWriter staged;
  private @Nullable ParquetWriter leftOver;
  private boolean more = true;
  private int lostBatches;

  /** The held row that is expected next: its batch's place in the window, and its own. */
  private int expectedBatch;

  private int expectedRow;

  /** Rows that match none go to {@code staged}. */
  RowMatcher(Workspace work, TableFiles layout, DataFileWriter staged) {
    this.work = work;
    this.staged = staged;
    readPosition = new ReadPosition(work, layout);
    List<Field> fields = work.schema().fields();
    List<Column> columns = new ArrayList<>(fields.stream().map(Field::stored).toList());
    columns.add(new Column("id", ColumnType.LONG));
    held = work.engine().stream(work.scans().live(layout), columns, work.widestRow());
    hashed = work.schema().places(work.primaryKey().isEmpty() ? fields : work.primaryKey());
    unmatchedRead = new RowBatch(work.schema().columns());
    unmatchedHeld = new RowBatch(columns);
    file = work.engine().scratchFile("unmatched.parquet");
  }

  void accept(RowBatch read) {
    long[] hashes = null;
    int matched = 0;
    for (int row = 0; row < read.rows(); ) {
      slide();
      int run = matchExpected(read, row);
      if (run == 0) {
        hashes = hashes == null ? RowEquality.hashes(read, hashed) : hashes;
        run = seek(read, row, hashes[row]) ? matchExpected(read, row) : 0;
      }
      if (run == 0) {
        unmatchedRead.addRow(read, row);
        if (unmatchedRead.isFull()) {
          flushRead();
        }
      }
      row += Math.max(1, run);
      matched += run;
    }
    lostBatches = matched == 0 ? lostBatches + 1 : 0;
    if (lostBatches > 1 && hashes != null) {
      skipTo(readPosition.of(hashes));
    }
  }

  /** Ends the read, and returns a query of the held rows that it did not match, if any. */
  @Nullable String finish() {
    flushRead();
    for (fill(); !window.isEmpty(); fill()) {
      retireOldest();
    }
    flushHeld();
    if (leftOver == null) {
      return null;
    }
    leftOver.finish();
    return "FROM " + Sql.readParquet(List.of(file));
  }

  @Override
  public void close() {
    try (held) {
      if (leftOver != null) {
        leftOver.close();
      }
    }
  }

  private int matchExpected(RowBatch read, int row) {
    if (expectedBatch >= window.size()) {
      return 0;
    }
    HeldBatch batch = window.get(expectedBatch);
    int run = batch.match(expectedRow, read, row);
    expectedRow += run;
    if (expectedRow == batch.rows().rows()) {
      expectedBatch++;
      expectedRow = 0;
    }
    return run;
  }

  private boolean seek(RowBatch read, int row, long hash) {
    for (int i = 0; i < window.size(); i++) {
      int place = (expectedBatch + i) % window.size();
      int found = window.get(place).find(read, row, hash);
      if (found >= 0) {
        expectedBatch = place;
        expectedRow = found;
        return true;
      }
    }
    return false;
  }

  /** Keeps one batch behind the read and the rest ahead. One row out of place moves nothing. */
  private void slide() {
    fill();
    while (more && (window.get(2).isReached() || window.get(3).isReached())) {
      retireOldest();
      fill();
    }
  }

  /** Moves the window over a stretch of rows that the source no longer has here. */
  private void skipTo(long id) {
    while (more && window.get(1).id(0) < id) {
      retireOldest();
      fill();
    }
  }

  private void fill() {
    while (more && window.size() < WINDOW) {
      RowBatch batch = spare.isEmpty() ? new RowBatch(held.columns()) : spare.pop();
      more = batch.refill(held);
      if (batch.rows() > 0) {
        window.add(new HeldBatch(batch, hashed));
      }
    }
  }

  private void retireOldest() {
    HeldBatch oldest = window.remove(0);
    RowBatch rows = oldest.rows();
    for (int row = oldest.nextUnmatched(0); row < rows.rows(); ) {
      unmatchedHeld.addRow(rows, row);
      if (unmatchedHeld.isFull()) {
        flushHeld();
      }
      row = oldest.nextUnmatched(row + 1);
    }
    spare.push(rows);
    if (expectedBatch == 0) {
      expectedRow = 0;
    } else {
      expectedBatch--;
    }
  }

  private void flushRead() {
    staged.write(unmatchedRead);
    unmatchedRead.clear();
  }

  private void flushHeld() {
    if (unmatchedHeld.rows() > 0) {
      if (leftOver == null) {
        leftOver = new ParquetWriter(work.engine(), file, held.columns());
      }
      leftOver.write(unmatchedHeld);
      unmatchedHeld.clear();
    }
  }
}
