package dev.culvert.worker.sources.mysql;

import com.google.common.base.Strings;
import com.mysql.cj.NativeSession;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.ResultsetRows;
import com.mysql.cj.protocol.a.NativeProtocol;
import com.mysql.cj.result.Field;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.SourceConnection;
import dev.culvert.worker.sources.ValueSink;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;

/**
 * Decodes rows where the driver has put them: a streamed result reads each into the connection's
 * one reusable packet. A row is a zero byte, a bitmap of nulls that starts at its third bit, and
 * the other values as {@link WireType} says.
 */
final class BinaryRows implements SourceConnection.Rows {
  /** The warnings that GROUP_CONCAT was cut, and that too large a result became null. */
  private static final Set<Integer> VALUE_LOST = Set.of(1260, 1301);

  /** MariaDB ends a recursion at max_recursive_iterations with no more than this warning. */
  private static final int ROWS_LOST = 1931;

  private final JdbcConnection jdbc;
  private final NativeProtocol protocol;
  private final ResultsetRows rows;
  private final WireField[] fields;
  private final Packet packet = new Packet();

  private record WireField(
      WireType type, boolean unsigned, int decimals, long length, boolean ofTable) {
    WireField(Field field) {
      this(
          WireType.of(field),
          field.isUnsigned(),
          field.getDecimals(),
          field.getLength(),
          !Strings.isNullOrEmpty(field.getDatabaseName()));
    }
  }

  BinaryRows(JdbcConnection jdbc, ResultsetRows rows, List<Field> fields) {
    this.jdbc = jdbc;
    this.protocol = ((NativeSession) jdbc.getSession()).getProtocol();
    this.rows = rows;
    this.fields = fields.stream().map(WireField::new).toArray(WireField[]::new);
  }

  @Override
  public boolean next(ValueSink[] row) throws SQLException {
    try {
      if (rows.next() == null) {
        failIfValuesWereLost();
        return false;
      }
    } catch (CJException e) {
      throw SQLExceptionsMapping.translateException(e);
    }
    byte[] bytes = protocol.getReusablePacket().getByteBuffer();
    packet.start(bytes, 1 + (fields.length + 9) / 8);
    for (int i = 0; i < fields.length; i++) {
      if ((bytes[1 + ((i + 2) >> 3)] & (1 << ((i + 2) & 7))) != 0) {
        row[i].putNull();
      } else {
        decode(fields[i], row[i]);
      }
    }
    if (packet.position() != protocol.getReusablePacket().getPayloadLength()) {
      throw new SQLException("it sent a row that does not match its columns");
    }
    return true;
  }

  private void decode(WireField field, ValueSink sink) {
    boolean unsigned = field.unsigned();
    switch (field.type()) {
      case INT1 -> Numbers.putWhole(unsigned ? packet.int1() : (byte) packet.int1(), false, sink);
      case INT2 -> Numbers.putWhole(unsigned ? packet.int2() : (short) packet.int2(), false, sink);
      case INT4 ->
          Numbers.putWhole(
              unsigned ? Integer.toUnsignedLong(packet.int4()) : packet.int4(), false, sink);
      case INT8 -> Numbers.putWhole(packet.int8(), unsigned, sink);
      case FLOAT -> Numbers.putFloat(Float.intBitsToFloat(packet.int4()), sink);
      case DOUBLE -> Numbers.putDouble(Double.longBitsToDouble(packet.int8()), sink);
      case BITS -> Bits.put(packet, field.length(), field.ofTable(), sink);
      case DATE -> Times.putDate(packet, false, 0, sink);
      case DATETIME -> Times.putDate(packet, true, field.decimals(), sink);
      case TIME -> Times.putTime(packet, field.decimals(), sink);
      case DECIMAL -> {
        int length = packet.length();
        Numbers.putDecimal(packet.bytes(), packet.skip(length), length, sink);
      }
      case BYTES -> {
        int length = packet.length();
        sink.putBytes(packet.bytes(), packet.skip(length), length);
      }
    }
  }

  private void failIfValuesWereLost() throws SQLException {
    try (Statement statement = jdbc.createStatement();
        ResultSet warnings = statement.executeQuery("SHOW WARNINGS")) {
      while (warnings.next()) {
        if (warnings.getInt("Code") == ROWS_LOST) {
          throw new CulvertException(
              ErrorCode.SOURCE_QUERY_FAILED,
              "The source cut the result short: " + warnings.getString("Message"),
              "Raise the server's max_recursive_iterations, or remove LIMIT ROWS EXAMINED.");
        }
        if (VALUE_LOST.contains(warnings.getInt("Code"))) {
          throw new CulvertException(
              ErrorCode.SOURCE_QUERY_FAILED,
              "The source cut a value short: " + warnings.getString("Message"),
              "Compute smaller values in the query, or raise the server's max_allowed_packet.");
        }
      }
    }
  }
}
