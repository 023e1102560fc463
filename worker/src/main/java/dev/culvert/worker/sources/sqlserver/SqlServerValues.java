package dev.culvert.worker.sources.sqlserver;

import com.google.common.base.CharMatcher;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.ValueText;
import dev.culvert.worker.sources.dialect.JdbcRows.Reader;
import dev.culvert.worker.sources.values.ValueSink;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HexFormat;
import java.util.Locale;
import java.util.TimeZone;
import microsoft.sql.DateTimeOffset;

/** Reads the values that the driver's plain getters would change without a word. */
final class SqlServerValues {
  private static final char UNDECODABLE = '\uFFFD';
  private static final CharMatcher PADDING = CharMatcher.is(' ');
  private static final Instant GREGORIAN_START = Instant.parse("1582-10-15T00:00:00Z");
  private static final Instant TEN_DAYS_ON = Instant.parse("1582-10-25T00:00:00Z");

  private SqlServerValues() {}

  static String hex(byte[] bytes) {
    return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
  }

  /**
   * The driver decodes by the column's collation, and puts U+FFFD for bytes that mean nothing
   * there. A U+FFFD that is really stored shows in the bytes, in the given Unicode encoding.
   */
  static Reader characters(Charset unicode, boolean padded) {
    return (result, column, sink) -> {
      String text = result.getString(column);
      if (text == null) {
        sink.putNull();
        return;
      }
      sink.put(padded ? PADDING.trimTrailingFrom(text) : text);
      if (text.indexOf(UNDECODABLE) >= 0
          && !Arrays.equals(text.getBytes(unicode), result.getBytes(column))) {
        throw needsCast(sink, "bytes that are not text in its collation", "varbinary(max)");
      }
    };
  }

  /**
   * The driver takes a date before October 1582 for a Julian one, where SQL Server's calendar is
   * Gregorian throughout. It moves the ten days that the change left out onto the ten after them.
   */
  static OffsetDateTime offsetTime(DateTimeOffset value, ValueSink sink) {
    Instant instant = value.getTimestamp().toInstant();
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(60 * value.getMinutesOffset());
    if (!instant.isBefore(TEN_DAYS_ON)) {
      return instant.atOffset(offset);
    }
    if (!instant.isBefore(GREGORIAN_START)) {
      throw needsCast(sink, "a datetimeoffset of 5 to 24 October 1582", "varchar(34)");
    }
    Calendar julian = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    julian.setTimeInMillis(instant.toEpochMilli());
    LocalDate day =
        LocalDate.of(
            julian.get(Calendar.YEAR),
            julian.get(Calendar.MONTH) + 1,
            julian.get(Calendar.DAY_OF_MONTH));
    return instant.atOffset(ZoneOffset.UTC).with(day).withOffsetSameInstant(offset);
  }

  /** The driver gives a date or time in a variant only through the worker's own zone. */
  static void readVariant(ResultSet result, int column, ValueSink sink) throws SQLException {
    Object value = result.getObject(column);
    if (value == null) {
      sink.putNull();
    } else if (value instanceof String text && text.indexOf(UNDECODABLE) < 0) {
      sink.put(text);
    } else if (value instanceof byte[] bytes) {
      sink.put(hex(bytes));
    } else if (value instanceof Boolean flag) {
      sink.put(flag ? "1" : "0");
    } else if (value instanceof BigDecimal number) {
      sink.put(number.toPlainString());
    } else if (value instanceof Float || value instanceof Double) {
      sink.put(ValueText.of(value));
    } else if (value instanceof Number number) {
      sink.put(number.toString());
    } else {
      String name = sink.column().name();
      throw new CulvertException(
          ErrorCode.VALUE_NOT_REPRESENTABLE,
          "Column \"%s\" is a sql_variant that holds a date, a time or broken text".formatted(name),
          "CAST it in the query to the type that it holds, or keep it as text with"
              + " CONVERT(nvarchar(4000), %s, 121).".formatted(bracketed(name)));
    }
  }

  private static CulvertException needsCast(ValueSink sink, String what, String type) {
    String name = sink.column().name();
    return new CulvertException(
        ErrorCode.VALUE_NOT_REPRESENTABLE,
        "Column \"%s\" holds %s".formatted(name, what),
        "Keep it by selecting CAST(%s AS %s).".formatted(bracketed(name), type));
  }

  static String bracketed(String name) {
    return "[" + name.replace("]", "]]") + "]";
  }
}
