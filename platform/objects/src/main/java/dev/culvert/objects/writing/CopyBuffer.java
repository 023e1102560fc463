package dev.culvert.objects.writing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Rows in PostgreSQL's binary COPY format, gathered and then sent at once. */
final class CopyBuffer {
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);
  private static final int MESSAGE_BYTES = 64 << 10;

  private ByteBuffer bytes = ByteBuffer.allocate(MESSAGE_BYTES).put(HEADER);

  CopyBuffer row(int fields) {
    room(Short.BYTES).putShort((short) fields);
    return this;
  }

  CopyBuffer add(long value) {
    room(Integer.BYTES + Long.BYTES).putInt(Long.BYTES).putLong(value);
    return this;
  }

  CopyBuffer add(byte[] value) {
    room(Integer.BYTES + value.length).putInt(value.length).put(value);
    return this;
  }

  CopyBuffer add(@Nullable String value) {
    if (value != null) {
      return add(value.getBytes(UTF_8));
    }
    room(Integer.BYTES).putInt(-1);
    return this;
  }

  int size() {
    return bytes.position();
  }

  /** Sends the rows, and is then empty again. */
  void copyInto(Handle handle, String table, String options) {
    room(Short.BYTES).putShort((short) -1);
    try {
      CopyIn copy =
          handle
              .getConnection()
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn("COPY " + table + " FROM STDIN (FORMAT binary" + options + ")");
      for (int start = 0; start < size(); start += MESSAGE_BYTES) {
        copy.writeToCopy(bytes.array(), start, Math.min(MESSAGE_BYTES, size() - start));
      }
      copy.endCopy();
    } catch (SQLException e) {
      throw new UnableToExecuteStatementException(e, null);
    }
    bytes.clear().put(HEADER);
  }

  private ByteBuffer room(int needed) {
    if (bytes.remaining() < needed) {
      bytes = ByteBuffer.allocate(bytes.capacity() * 3 / 2 + needed).put(bytes.flip());
    }
    return bytes;
  }
}
