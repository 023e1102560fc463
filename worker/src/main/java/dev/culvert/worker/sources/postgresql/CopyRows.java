package dev.culvert.worker.sources.postgresql;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.dialect.SourceConnection;
import dev.culvert.worker.sources.values.ValueSink;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.copy.CopyOut;

/**
 * Decodes binary COPY. The server sends each row as one message: a 16-bit count of values, then for
 * each a 32-bit length, which is -1 for null, and its bytes. A header comes before the first row,
 * and a count of -1 after the last.
 */
final class CopyRows implements SourceConnection.Rows {
  private static final VarHandle SHORTS =
      MethodHandles.byteArrayViewVarHandle(short[].class, BIG_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, BIG_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, BIG_ENDIAN);

  /** A signature, flags, and the length of an extension that follows. */
  private static final int HEADER_BYTES = 19;

  static final int DAYS_TO_2000 = 10_957;
  static final long MICROS_TO_2000 = DAYS_TO_2000 * 86_400_000_000L;

  private final CopyOut copy;
  private final BackendMessages messages;
  private final PostgresWireType[] types;
  private boolean pastHeader;

  CopyRows(CopyOut copy, BackendMessages messages, List<PostgresWireType> types) {
    this.copy = copy;
    this.messages = messages;
    this.types = types.toArray(PostgresWireType[]::new);
  }

  @Override
  public boolean next(ValueSink[] row) throws SQLException {
    try {
      int body = messages.takeCopyData();
      if (body >= 0) {
        return decodeRow(messages.buffer(), body, messages.position(), row);
      }
      byte[] message = copy.readFromCopy();
      if (message == null) {
        throw misshapen();
      }
      return decodeRow(message, 0, message.length, row);
    } catch (IOException e) {
      throw new SQLException(e.getMessage(), "08006", e);
    }
  }

  private boolean decodeRow(byte[] message, int start, int end, ValueSink[] row)
      throws SQLException {
    int at = start;
    if (!pastHeader) {
      int extension = end - start < HEADER_BYTES ? -1 : intAt(message, start + HEADER_BYTES - 4);
      require(extension >= 0 && extension <= end - start);
      at += HEADER_BYTES + extension;
      pastHeader = true;
    }
    require(end - at >= 2);
    int count = shortAt(message, at);
    if (count != types.length) {
      // Only the server's last word, after the trailer, says that the statement succeeded.
      if (count != -1 || copy.readFromCopy() != null) {
        throw misshapen();
      }
      return false;
    }
    at += 2;
    for (int i = 0; i < count; i++) {
      require(end - at >= 4);
      int length = intAt(message, at);
      at += 4;
      if (length < 0) {
        row[i].putNull();
      } else {
        require(length <= end - at && types[i].canHave(length));
        decode(types[i], message, at, length, row[i]);
        at += length;
      }
    }
    require(at == end);
    return true;
  }

  private static void decode(
      PostgresWireType type, byte[] bytes, int at, int length, ValueSink sink) {
    switch (type) {
      case BOOL -> sink.putBoolean(bytes[at] != 0);
      case INT2 -> sink.putInt(shortAt(bytes, at));
      case INT4 -> sink.putInt(intAt(bytes, at));
      case INT8 -> sink.putLong((long) LONGS.get(bytes, at));
      case FLOAT4 -> sink.putFloat(Float.intBitsToFloat(intAt(bytes, at)));
      case FLOAT8 -> sink.putDouble(Double.longBitsToDouble((long) LONGS.get(bytes, at)));
      case NUMERIC -> {
        require(length == 8 + 2 * shortAt(bytes, at));
        BinaryNumeric.decode(bytes, at, sink);
      }
      case DATE -> sink.putInt(days(intAt(bytes, at)));
      case TIMESTAMP, TIMESTAMPTZ -> sink.putLong(micros((long) LONGS.get(bytes, at), sink));
      case TEXT, BYTEA -> sink.putBytes(bytes, at, length);
      case PADDED_TEXT -> sink.putBytes(bytes, at, unpadded(bytes, at, length));
    }
  }

  static int intAt(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  static int shortAt(byte[] bytes, int at) {
    return (short) SHORTS.get(bytes, at);
  }

  private static int days(int since2000) {
    return switch (since2000) {
      case Integer.MAX_VALUE -> ColumnVector.DATE_INFINITY;
      case Integer.MIN_VALUE -> ColumnVector.DATE_NEGATIVE_INFINITY;
      default -> since2000 + DAYS_TO_2000;
    };
  }

  private static long micros(long since2000, ValueSink sink) {
    if (since2000 == Long.MAX_VALUE) {
      return ColumnVector.TIMESTAMP_INFINITY;
    } else if (since2000 == Long.MIN_VALUE) {
      return ColumnVector.TIMESTAMP_NEGATIVE_INFINITY;
    } else if (since2000 >= ColumnVector.TIMESTAMP_INFINITY - MICROS_TO_2000) {
      throw sink.unfit("a time after the year 294246");
    }
    return since2000 + MICROS_TO_2000;
  }

  private static int unpadded(byte[] bytes, int at, int length) {
    int left = length;
    while (left > 0 && bytes[at + left - 1] == ' ') {
      left--;
    }
    return left;
  }

  /** A row lies in a larger buffer, so a wrong length would read what is no part of it. */
  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw misshapen();
    }
  }

  private static CulvertException misshapen() {
    return new CulvertException(
        ErrorCode.SOURCE_QUERY_FAILED,
        "The source does not send binary COPY as PostgreSQL does",
        "Add binaryTransfer=false to the connection's url.");
  }
}
