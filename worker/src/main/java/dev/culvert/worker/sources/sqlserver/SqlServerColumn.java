package dev.culvert.worker.sources.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ValueText;
import dev.culvert.worker.sources.dialect.JdbcRows;
import dev.culvert.worker.sources.dialect.JdbcRows.Reader;
import dev.culvert.worker.sources.values.SourceColumn;
import dev.culvert.worker.sources.values.ValueSink;
import java.math.BigDecimal;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import microsoft.sql.DateTimeOffset;

/** A column of a result as the driver reports it, and the one place where its type is mapped. */
record SqlServerColumn(String name, String typeName, int precision, int scale, boolean nullable) {
  /** No length that can be declared is greater, so a greater one is {@code max}. */
  private static final int LONGEST_DECLARED = 8000;

  /** The driver's name for {@code rowversion}. */
  private static final String ROWVERSION = "timestamp";

  private record Mapping(ColumnType type, Reader typed, Reader asText) {}

  static List<SqlServerColumn> of(ResultSetMetaData metadata) throws SQLException {
    List<SqlServerColumn> columns = new ArrayList<>();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      columns.add(
          new SqlServerColumn(
              metadata.getColumnLabel(i),
              metadata.getColumnTypeName(i),
              metadata.getPrecision(i),
              metadata.getScale(i),
              metadata.isNullable(i) != ResultSetMetaData.columnNoNulls));
    }
    return columns;
  }

  SourceColumn describe() {
    return new SourceColumn(
        name, declaration(), mapping().type(), nullable, typeName.equals(ROWVERSION));
  }

  Reader reader(boolean asText) {
    return asText ? mapping().asText() : mapping().typed();
  }

  private Mapping mapping() {
    return switch (typeName) {
      case "bit" -> plain(ColumnType.BOOLEAN, Boolean.class, value -> value ? "1" : "0");
      case "tinyint", "smallint", "int" -> plain(ColumnType.INTEGER, Integer.class, ValueText::of);
      case "bigint" -> plain(ColumnType.LONG, Long.class, ValueText::of);
      case "real" -> plain(ColumnType.FLOAT, Float.class, ValueText::of);
      case "float" -> plain(ColumnType.DOUBLE, Double.class, ValueText::of);
      case "decimal", "numeric", "money", "smallmoney" ->
          plain(ColumnType.decimal(precision, scale), BigDecimal.class, BigDecimal::toPlainString);
      // The java.time getters pass through no zone and no Julian calendar. The java.sql ones do.
      case "date" -> plain(ColumnType.DATE, LocalDate.class, LocalDate::toString);
      case "smalldatetime", "datetime", "datetime2" ->
          plain(ColumnType.TIMESTAMP, LocalDateTime.class, timeFormat("")::format);
      case "datetimeoffset" -> offsetTime();
      case ROWVERSION ->
          new Mapping(
              ColumnType.LONG,
              JdbcRows.reader(byte[].class, SqlServerColumn::putRowVersion),
              text(byte[].class, SqlServerValues::hex));
      case "binary", "varbinary", "image" ->
          single(ColumnType.BINARY, JdbcRows.reader(byte[].class, ValueSink::put));
      case "char" -> string(SqlServerValues.characters(UTF_8, true));
      case "nchar" -> string(SqlServerValues.characters(UTF_16LE, true));
      case "varchar", "text" -> string(SqlServerValues.characters(UTF_8, false));
      case "nvarchar", "ntext" -> string(SqlServerValues.characters(UTF_16LE, false));
      case "time", "uniqueidentifier", "xml", "json" -> string(text(String.class, value -> value));
      case "sql_variant" -> string(SqlServerValues::readVariant);
      // What remains is a CLR type, such as hierarchyid or geometry, which is sent as its bytes.
      default -> string(text(byte[].class, SqlServerValues::hex));
    };
  }

  private String declaration() {
    return switch (typeName) {
      case "decimal", "numeric" -> typeName + "(" + precision + "," + scale + ")";
      case "time", "datetime2", "datetimeoffset" -> typeName + "(" + scale + ")";
      case "char", "nchar", "varchar", "nvarchar", "binary", "varbinary" ->
          typeName + "(" + (precision > LONGEST_DECLARED ? "max" : precision) + ")";
      case ROWVERSION -> "rowversion";
      default -> typeName;
    };
  }

  private Mapping offsetTime() {
    DateTimeFormatter format = timeFormat(" xxx");
    return new Mapping(
        ColumnType.TIMESTAMPTZ,
        JdbcRows.reader(
            DateTimeOffset.class,
            (sink, value) -> sink.put(SqlServerValues.offsetTime(value, sink).toInstant())),
        JdbcRows.reader(
            DateTimeOffset.class,
            (sink, value) -> sink.put(format.format(SqlServerValues.offsetTime(value, sink)))));
  }

  private DateTimeFormatter timeFormat(String zone) {
    String fraction = scale == 0 ? "" : "." + "S".repeat(scale);
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss" + fraction + zone, Locale.ROOT);
  }

  private static void putRowVersion(ValueSink sink, byte[] bytes) {
    long version = Longs.fromByteArray(bytes);
    if (version < 0) {
      throw sink.unfit("a rowversion of 2^63 or more");
    }
    sink.putLong(version);
  }

  private static <T> Mapping plain(ColumnType type, Class<T> value, Function<T, String> form) {
    return new Mapping(type, JdbcRows.reader(value, ValueSink::put), text(value, form));
  }

  private static <T> Reader text(Class<T> type, Function<T, String> form) {
    return JdbcRows.reader(type, (sink, value) -> sink.put(form.apply(value)));
  }

  private static Mapping string(Reader reader) {
    return single(ColumnType.STRING, reader);
  }

  private static Mapping single(ColumnType type, Reader reader) {
    return new Mapping(type, reader, reader);
  }
}
