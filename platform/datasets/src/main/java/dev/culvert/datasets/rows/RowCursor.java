package dev.culvert.datasets.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ValueText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a source one row at a time. It starts before the first. */
public final class RowCursor {
  /** A multiple of three, so that pieces in base64 join up. */
  private static final int PIECE_BYTES = 48 << 10;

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
    return value == null ? null : ValueText.of(value);
  }

  /**
   * The same in pieces of some 48 KB, each made when it is asked for, since a large value's text
   * takes several times its room. There are none for a null.
   */
  public List<String> textInPieces(int column) {
    ColumnVector vector = batch.column(column);
    if (vector.length(row) <= PIECE_BYTES) {
      String whole = text(column);
      return whole == null ? List.of() : List.of(whole);
    }
    boolean isString = vector.column().type().equals(ColumnType.STRING);
    byte[] bytes = vector.bytes();
    int end = vector.start(row) + vector.length(row);
    List<ByteBuffer> pieces = new ArrayList<>();
    for (int from = vector.start(row); from < end; ) {
      int to = Math.min(end, from + PIECE_BYTES);
      while (isString && to < end && (bytes[to] & 0xC0) == 0x80) {
        to++; // Inside a character.
      }
      pieces.add(ByteBuffer.wrap(bytes, from, to - from));
      from = to;
    }
    return Lists.transform(
        pieces,
        piece ->
            isString
                ? new String(bytes, piece.position(), piece.remaining(), UTF_8)
                : ValueText.of(Arrays.copyOfRange(bytes, piece.position(), piece.limit())));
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
