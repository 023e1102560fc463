package dev.culvert.datasets.rows;

import dev.culvert.store.types.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A few megabytes of rows, column by column. To add a row, put exactly one value in each column and
 * call {@link #endRow}. Not thread-safe.
 */
public final class RowBatch {
  private static final int MAX_ROWS = 8192;

  /** A comparison holds seven batches, and eight of them share a heap of 512 MB. */
  private static final int MAX_BYTES = 2 << 20;

  private final List<Column> columns;
  private final ColumnVector[] vectors;
  private final int capacity;
  private int rows;
  private long variableBytes;
  private @Nullable LargeRowPermit turn;

  public RowBatch(List<Column> columns) {
    this(columns, MAX_ROWS);
  }

  /** A batch that is full after {@code maxRows} at the latest. */
  public RowBatch(List<Column> columns, int maxRows) {
    this.columns = List.copyOf(columns);
    int rowsThatFit = MAX_BYTES / (Long.BYTES * Math.max(1, columns.size()));
    this.capacity = Math.max(1, Math.min(Math.min(maxRows, MAX_ROWS), rowsThatFit));
    this.vectors = new ColumnVector[columns.size()];
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = new ColumnVector(this, columns.get(i), capacity);
    }
  }

  public List<Column> columns() {
    return columns;
  }

  public ColumnVector column(int index) {
    return vectors[index];
  }

  public void endRow() {
    rows++;
  }

  /** Ends several rows whose values were put one column after the other. */
  public void endRows(int count) {
    rows += count;
  }

  public int rows() {
    return rows;
  }

  /** True once the batch has its share of rows or of bytes. One row may be of any size. */
  public boolean isFull() {
    return rows >= capacity || variableBytes >= MAX_BYTES;
  }

  /** Whether it has met a row that is larger than a batch should be. */
  public boolean isLarge() {
    return variableBytes > 2 * MAX_BYTES;
  }

  /** From now on it waits for the turn before it makes room for a large row. */
  public void takeTurns(LargeRowPermit largeRows) {
    turn = largeRows;
  }

  /** How many more rows fit, if they take no more than {@link #bytesLeft}. */
  public int rowsLeft() {
    return capacity - rows;
  }

  /** How many more bytes of strings and binaries make the batch full. */
  public long bytesLeft() {
    return MAX_BYTES - variableBytes;
  }

  /** The size of the values held, for progress reports and for cutting files. */
  public long bytes() {
    long bytes = variableBytes;
    for (ColumnVector vector : vectors) {
      bytes += (long) vector.width() * rows;
    }
    return bytes;
  }

  /** Empties the batch and has the source fill it. Returns whether more rows may follow. */
  public boolean refill(RowSource source) {
    clear();
    boolean more = source.fill(this);
    for (ColumnVector vector : vectors) {
      if (vector.size() != rows) {
        throw new IllegalStateException(
            vector.column().name() + " has " + vector.size() + " values for " + rows + " rows");
      }
    }
    return more;
  }

  /** Adds a row of a batch whose first columns have this one's types. */
  public void addRow(RowBatch from, int row) {
    for (int i = 0; i < vectors.length; i++) {
      vectors[i].putFrom(from.vectors[i], row);
    }
    rows++;
  }

  public void clear() {
    boolean wasLarge = isLarge();
    rows = 0;
    variableBytes = 0;
    for (ColumnVector vector : vectors) {
      vector.clear(wasLarge ? 0 : 2 * MAX_BYTES);
    }
    if (wasLarge && turn != null) {
      turn.leave(this);
    }
  }

  void countBytes(int count) {
    variableBytes += count;
    if (isLarge() && turn != null) {
      turn.take(this);
    }
  }
}
