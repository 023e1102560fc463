package dev.culvert.worker.sources.postgresql;

import static dev.culvert.worker.sources.dialect.JdbcRows.reader;

import com.google.common.base.CharMatcher;
import dev.culvert.worker.sources.dialect.JdbcRows;
import dev.culvert.worker.sources.dialect.SourceConnection;
import dev.culvert.worker.sources.sockets.SourceLink;
import dev.culvert.worker.sources.values.ValueSink;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Function;

/**
 * Reads through a cursor and JDBC's getters, for a server or proxy without binary COPY. The driver
 * holds each fetch whole, so a fetch is sized by the rows before it.
 */
final class CursorRows implements SourceConnection.Rows {
  private static final int FETCH_BYTES = 4 << 20;
  private static final int MAX_FETCH_ROWS = 10_000;
  private static final CharMatcher PADDING = CharMatcher.is(' ');

  private final ResultSet result;
  private final JdbcRows rows;
  private final SourceLink link;
  private long bytesBeforeFetch;
  private int leftInFetch = 1;

  private CursorRows(
      ResultSet result, List<PostgresWireType> types, SourceLink link, long bytesBefore) {
    this.result = result;
    this.rows = new JdbcRows(result, types.stream().map(CursorRows::readerOf).toList());
    this.link = link;
    this.bytesBeforeFetch = bytesBefore;
  }

  static CursorRows open(
      Connection jdbc, String select, List<PostgresWireType> types, SourceLink link)
      throws SQLException {
    Statement statement = jdbc.createStatement();
    statement.setEscapeProcessing(false);
    statement.setFetchSize(1);
    long bytesBefore = link.bytesRead();
    return new CursorRows(statement.executeQuery(select), types, link, bytesBefore);
  }

  @Override
  public boolean next(ValueSink[] row) throws SQLException {
    if (leftInFetch == 0) {
      long last = result.getFetchSize();
      long fitting = last * FETCH_BYTES / Math.max(1, link.bytesRead() - bytesBeforeFetch);
      leftInFetch = (int) Math.max(1, Math.min(Math.min(fitting, 4 * last), MAX_FETCH_ROWS));
      result.setFetchSize(leftInFetch);
      bytesBeforeFetch = link.bytesRead();
    }
    leftInFetch--;
    return rows.next(row);
  }

  private static JdbcRows.Reader readerOf(PostgresWireType type) {
    return switch (type) {
      case BOOL -> reader(Boolean.class, ValueSink::putBoolean);
      case INT2, INT4 -> reader(Integer.class, ValueSink::putInt);
      case INT8 -> reader(Long.class, ValueSink::putLong);
      case FLOAT4 -> reader(Float.class, ValueSink::putFloat);
      case FLOAT8 -> reader(Double.class, ValueSink::putDouble);
      case NUMERIC -> JdbcRows.<String>reader(ResultSet::getString, CursorRows::putNumeric);
      case DATE -> text(PostgresTimes::date);
      case TIMESTAMP -> text(PostgresTimes::wallClock);
      case TIMESTAMPTZ -> text(PostgresTimes::instant);
      case TEXT -> text(Function.identity());
      case PADDED_TEXT -> text(PADDING::trimTrailingFrom);
      case BYTEA -> JdbcRows.<byte[]>reader(ResultSet::getBytes, ValueSink::put);
    };
  }

  private static JdbcRows.Reader text(Function<String, ?> parse) {
    return JdbcRows.<String>reader(
        ResultSet::getString, (sink, text) -> sink.put(parse.apply(text)));
  }

  private static void putNumeric(ValueSink sink, String text) {
    if (!Character.isDigit(text.charAt(text.length() - 1))) {
      throw sink.unfit("NaN or an infinity");
    }
    BigDecimal number = new BigDecimal(text);
    if (number.scale() > sink.type().scale()) {
      throw sink.tooManyPlaces(number.scale());
    }
    sink.put(number);
  }
}
