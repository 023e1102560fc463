package dev.culvert.datasets.rows;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link RowBatch}, laid out as Arrow lays it out. Each {@code put} adds one value.
 *
 * <p>The primitive methods allocate nothing and trust the caller to use the one that fits the
 * column's type. Equal values are equal bytes: every NaN is stored as the same NaN, and a null as
 * zeros.
 */
public final class ColumnVector {
  public static final int DATE_INFINITY = Integer.MAX_VALUE;
  public static final int DATE_NEGATIVE_INFINITY = -Integer.MAX_VALUE;
  public static final long TIMESTAMP_INFINITY = Long.MAX_VALUE;
  public static final long TIMESTAMP_NEGATIVE_INFINITY = -Long.MAX_VALUE;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

  private final RowBatch batch;
  private final Column column;
  private final int width;
  final boolean[] nulls;
  final int[] offsets;
  byte[] data;
  int size;
  int nullCount;

  ColumnVector(RowBatch batch, Column column, int capacity) {
    this.batch = batch;
    this.column = column;
    this.width =
        switch (column.type().kind()) {
          case BOOLEAN -> 1;
          case INTEGER, FLOAT, DATE -> 4;
          case LONG, DOUBLE, TIMESTAMP, TIMESTAMPTZ -> 8;
          case DECIMAL -> 16;
          case STRING, BINARY -> 0;
        };
    this.nulls = new boolean[capacity];
    this.offsets = new int[width == 0 ? capacity + 1 : 0];
    this.data = new byte[width * capacity];
  }

  public Column column() {
    return column;
  }

  public void putNull() {
    if (width == 0) {
      offsets[size + 1] = offsets[size];
    } else {
      Arrays.fill(data, size * width, (size + 1) * width, (byte) 0);
    }
    nulls[size++] = true;
    nullCount++;
  }

  public void putBoolean(boolean value) {
    data[size++] = (byte) (value ? 1 : 0);
  }

  /** An integer; or a date, as days since 1970 or one of the infinities. */
  public void putInt(int value) {
    INTS.set(data, 4 * size++, value);
  }

  /** A long; or either timestamp, as microseconds since 1970 or one of the infinities. */
  public void putLong(long value) {
    LONGS.set(data, 8 * size++, value);
  }

  public void putFloat(float value) {
    putInt(Float.floatToIntBits(value));
  }

  public void putDouble(double value) {
    putLong(Double.doubleToLongBits(value));
  }

  /** A decimal's digits at the column's scale. The caller knows that they fit its precision. */
  public void putDecimal(long unscaled) {
    putDecimal(unscaled >> 63, unscaled);
  }

  /** The same, as the two halves of a 128-bit two's complement number. */
  public void putDecimal(long high, long low) {
    int at = 16 * size++;
    LONGS.set(data, at, low);
    LONGS.set(data, at + 8, high);
  }

  /**
   * A string.
   *
   * @throws CulvertException VALUE_NOT_REPRESENTABLE if the bytes are not UTF-8
   */
  public void putUtf8(byte[] bytes, int offset, int length) {
    if (!isAscii(bytes, offset, length) && !Utf8.isWellFormed(bytes, offset, length)) {
      throw notText();
    }
    putBytes(bytes, offset, length);
  }

  /**
   * A string.
   *
   * @throws CulvertException VALUE_NOT_REPRESENTABLE if it holds half of a surrogate pair
   */
  public void putString(String value) {
    byte[] bytes = value.getBytes(UTF_8);
    for (int i = 0; i < value.length(); i++) {
      char unit = value.charAt(i);
      if (Character.isSurrogate(unit) && Character.isBmpCodePoint(value.codePointAt(i++))) {
        throw notText();
      }
    }
    putBytes(bytes, 0, bytes.length);
  }

  /** A binary value. */
  public void putBytes(byte[] bytes, int offset, int length) {
    int start = offsets[size];
    reserve(length);
    System.arraycopy(bytes, offset, data, start, length);
    offsets[++size] = start + length;
  }

  /**
   * One of the Java values that {@link Values} lists for the column's type.
   *
   * @throws CulvertException VALUE_NOT_REPRESENTABLE if the type cannot hold it exactly
   */
  public void put(@Nullable Object value) {
    if (value == null) {
      putNull();
    } else {
      JavaValues.put(this, value);
    }
  }

  /** A value of another vector of the same type. */
  public void putFrom(ColumnVector other, int row) {
    if (other.nulls[row]) {
      putNull();
    } else if (width == 0) {
      putBytes(other.data, other.start(row), other.length(row));
    } else {
      System.arraycopy(other.data, row * width, data, size++ * width, width);
    }
  }

  public boolean isNull(int row) {
    return nulls[row];
  }

  public int nullCount() {
    return nullCount;
  }

  /** The value as {@link Values} lists it. */
  public @Nullable Object get(int row) {
    return nulls[row] ? null : JavaValues.get(this, row);
  }

  /** An integer, or a date's days. */
  public int getInt(int row) {
    return (int) INTS.get(data, 4 * row);
  }

  /** A long, or a timestamp's microseconds. */
  public long getLong(int row) {
    return (long) LONGS.get(data, 8 * row);
  }

  public long getDecimalLow(int row) {
    return (long) LONGS.get(data, 16 * row);
  }

  public long getDecimalHigh(int row) {
    return (long) LONGS.get(data, 16 * row + 8);
  }

  /** The array in which each value takes {@link #length} bytes from {@link #start}. Not a copy. */
  public byte[] bytes() {
    return data;
  }

  public int start(int row) {
    return width == 0 ? offsets[row] : row * width;
  }

  public int length(int row) {
    return width == 0 ? offsets[row + 1] - offsets[row] : width;
  }

  /** Bytes a value; 0 for strings and binaries. */
  public int width() {
    return width;
  }

  int size() {
    return size;
  }

  /** Makes room for more bytes of strings or binaries, and counts them towards the batch's size. */
  void reserve(int length) {
    int needed = Math.addExact(offsets[size], length);
    batch.countBytes(length);
    if (needed > data.length) {
      data = Arrays.copyOf(data, Math.max(needed, 2 * data.length));
    }
  }

  void clear(int bytesToKeep) {
    if (nullCount > 0) {
      Arrays.fill(nulls, 0, size, false);
    }
    if (width == 0 && data.length > Math.min(bytesToKeep, 4L * offsets[size] + 4096)) {
      data = new byte[0];
    }
    size = 0;
    nullCount = 0;
  }

  private static boolean isAscii(byte[] bytes, int offset, int length) {
    int end = offset + length;
    long seen = 0;
    int i = offset;
    for (; i + 8 <= end; i += 8) {
      seen |= (long) LONGS.get(bytes, i);
    }
    for (; i < end; i++) {
      seen |= bytes[i];
    }
    return (seen & 0x8080808080808080L) == 0;
  }

  private CulvertException notText() {
    return new CulvertException(
        ErrorCode.VALUE_NOT_REPRESENTABLE,
        "the column \"" + column.name() + "\" holds a value that is not valid Unicode text",
        "Convert it from its real character set in the query, or select its bytes and keep them"
            + " with columnTypes {\""
            + column.name()
            + "\": \"binary\"}.");
  }
}
