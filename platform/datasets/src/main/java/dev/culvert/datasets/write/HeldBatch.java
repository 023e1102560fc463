package dev.culvert.datasets.write;

import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowEquality;
import java.util.Arrays;
import java.util.BitSet;

/** A batch of the rows that a dataset holds, and which of them have been read again. */
final class HeldBatch {
  private static final int NONE = -1;
  private static final int MAX_PROBES = 8;

  private final RowBatch rows;
  private final int[] hashed;
  private final BitSet matched = new BitSet();
  private long[] hashes = new long[0];
  private int[] buckets = new int[0];
  private int[] next = new int[0];
  private int met;

  /** Rows are looked for by a hash of the columns at these places. */
  HeldBatch(RowBatch rows, int[] hashed) {
    this.rows = rows;
    this.hashed = hashed;
  }

  RowBatch rows() {
    return rows;
  }

  /** The last column is each row's id. */
  long id(int row) {
    return rows.column(rows.columns().size() - 1).getLong(row);
  }

  /** Matches as many rows in succession as are equal from these two on, and returns how many. */
  int match(int row, RowBatch read, int readRow) {
    int taken = matched.nextSetBit(row);
    int limit = Math.min((taken < 0 ? rows.rows() : taken) - row, read.rows() - readRow);
    int run = RowEquality.commonRun(read, readRow, rows, row, limit);
    matched.set(row, row + run);
    met += run;
    return run;
  }

  /** An unmatched row that equals the one read, or -1. */
  int find(RowBatch read, int readRow, long hash) {
    if (buckets.length == 0) {
      index();
    }
    int bucket = (int) hash & (buckets.length - 1);
    while (buckets[bucket] != NONE && matched.get(buckets[bucket])) {
      buckets[bucket] = next[buckets[bucket]];
    }
    int row = buckets[bucket];
    for (int probes = 0; row != NONE && probes < MAX_PROBES; probes++, row = next[row]) {
      if (hashes[row] == hash && !matched.get(row)) {
        if (RowEquality.commonRun(read, readRow, rows, row, 1) == 1) {
          return row;
        }
        met++;
      }
    }
    return NONE;
  }

  /** Whether so many of its rows were read again, changed or not, that the read is now here. */
  boolean isReached() {
    return 8 * met >= rows.rows();
  }

  int nextUnmatched(int from) {
    return matched.nextClearBit(from);
  }

  private void index() {
    hashes = RowEquality.hashes(rows, hashed);
    buckets = new int[Integer.highestOneBit(4 * rows.rows())];
    next = new int[rows.rows()];
    Arrays.fill(buckets, NONE);
    for (int row = rows.rows() - 1; row >= 0; row--) {
      int bucket = (int) hashes[row] & (buckets.length - 1);
      next[row] = buckets[bucket];
      buckets[bucket] = row;
    }
  }
}
