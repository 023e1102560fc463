package dev.culvert.datasets.rows;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** Compares and hashes rows by their bytes, a column at a time. */
public final class RowEquality {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private RowEquality() {}

  /**
   * How many rows in succession are equal in all of {@code a}'s columns, up to {@code limit}. It
   * looks ahead in growing steps, so the cost follows the answer and not the limit.
   */
  public static int commonRun(RowBatch a, int aRow, RowBatch b, int bRow, int limit) {
    int run = 0;
    for (int step = 1; run < limit; step *= 8) {
      int tried = Math.min(step, limit - run);
      int equal = tried;
      for (int i = 0; i < a.columns().size() && equal > 0; i++) {
        equal = commonRun(a.column(i), aRow + run, b.column(i), bRow + run, equal);
      }
      run += equal;
      if (equal < tried) {
        break;
      }
    }
    return run;
  }

  /** A hash of these columns for each row. Key indexes store it, so it is part of their format. */
  public static long[] hashes(RowBatch batch, int[] columns) {
    long[] hashes = new long[batch.rows()];
    hash(batch, columns, hashes);
    return hashes;
  }

  /** The same, into the start of an array that is used again. */
  public static void hash(RowBatch batch, int[] columns, long[] hashes) {
    int rows = batch.rows();
    Arrays.fill(hashes, 0, rows, 0);
    for (int column : columns) {
      ColumnVector vector = batch.column(column);
      switch (vector.width()) {
        case Integer.BYTES -> {
          for (int row = 0; row < rows; row++) {
            hashes[row] = mix(hashes[row], vector.getInt(row));
          }
        }
        case Long.BYTES -> {
          for (int row = 0; row < rows; row++) {
            hashes[row] = mix(hashes[row], vector.getLong(row));
          }
        }
        default -> {
          for (int row = 0; row < rows; row++) {
            hashes[row] = mix(hashes[row], vector.data, vector.start(row), vector.length(row));
          }
        }
      }
    }
  }

  private static int commonRun(ColumnVector a, int i, ColumnVector b, int j, int limit) {
    int run = limit;
    if (a.nullCount > 0 || b.nullCount > 0) {
      int differs = Arrays.mismatch(a.nulls, i, i + run, b.nulls, j, j + run);
      run = differs < 0 ? run : differs;
    }
    if (a.width() == 0) {
      int shift = b.offsets[j] - a.offsets[i];
      int sameLength = 0;
      while (sameLength < run
          && a.offsets[i + sameLength + 1] + shift == b.offsets[j + sameLength + 1]) {
        sameLength++;
      }
      run = sameLength;
    }
    int start = a.start(i);
    int differs =
        Arrays.mismatch(a.data, start, a.start(i + run), b.data, b.start(j), b.start(j + run));
    if (differs < 0) {
      return run;
    }
    int before = 0;
    while (a.start(i + before + 1) <= start + differs) {
      before++;
    }
    return before;
  }

  private static long mix(long seed, byte[] bytes, int start, int length) {
    long hash = seed + length * GOLDEN_RATIO;
    int end = start + length;
    int at = start;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = mix(hash, (long) LONGS.get(bytes, at));
    }
    long tail = 0;
    for (; at < end; at++) {
      tail = tail << 8 | (bytes[at] & 0xFF);
    }
    return mix(hash, tail);
  }

  private static long mix(long seed, long value) {
    long hash = (seed + value + 1) * GOLDEN_RATIO;
    hash = (hash ^ hash >>> 32) * GOLDEN_RATIO;
    return hash ^ hash >>> 29;
  }
}
