package dev.culvert.worker.sources.mysql;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.mysql.cj.result.Field;
import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import dev.culvert.store.types.ValueText;
import dev.culvert.worker.sources.dialect.RowEncoding;
import dev.culvert.worker.sources.dialect.RowHasher;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * A row as the salt and each value after a comma. No value is null, which CONCAT_WS would skip, and
 * each string has its length before it. A string that may be long is hashed by itself, since text
 * past {@code max_allowed_packet} becomes null.
 */
record MysqlRowEncoding(String digestQuery, long salt, List<Form> forms) implements RowEncoding {
  private static final String DIGEST =
      """
      count(*) AS n, IFNULL(sum(CAST(
        CONV(LEFT(SHA2(CONCAT_WS(',', %s), 256), 16), 16, 10) AS UNSIGNED)), 0) AS total
      """;
  private static final String NULL = "N";
  private static final int LONGEST_PLAIN_STRING = 1024;
  private static final BigDecimal NO_TIME = BigDecimal.valueOf(0, 6);

  /** How a value is written. */
  enum Form {
    /** In decimal, at the column's scale. */
    NUMBER,
    /** As the point (value, 0) in WKB, which holds its bits. As text, a FLOAT has six digits. */
    FLOAT_BITS,
    DOUBLE_BITS,
    /** As the number YYYYMMDDhhmmss.ffffff. That is zero for null, which a zero date becomes. */
    WALL_CLOCK,
    /** As the number YYYYMMDD, likewise. */
    DAY,
    /** In seconds from 1970, likewise. */
    INSTANT,
    BYTES,
    HASHED_BYTES
  }

  static MysqlRowEncoding of(MysqlQuery query, List<Column> columns, long salt) {
    List<Field> fields = query.announced();
    List<String> names = fields.stream().map(Field::getColumnLabel).toList();
    StringJoiner values = new StringJoiner(", ").add("_binary'" + salt + "'");
    List<Form> forms = new ArrayList<>();
    for (Column column : columns) {
      Field field = fields.get(names.indexOf(column.name()));
      Form form = form(field, column.type());
      forms.add(form);
      values.add(expression(form, field, column.type(), query.connection().settings()));
    }
    return new MysqlRowEncoding(
        ExactSelect.selectFrom(
            DIGEST.formatted(values), query.sql(), query.connection().settings()),
        salt,
        forms);
  }

  private static Form form(Field field, ColumnType type) {
    MysqlWireType wire = MysqlWireType.of(field);
    if (wire == MysqlWireType.FLOAT || type.kind() == Kind.FLOAT) {
      return Form.FLOAT_BITS;
    } else if (wire == MysqlWireType.DOUBLE) {
      return Form.DOUBLE_BITS;
    }
    return switch (type.kind()) {
      case BOOLEAN, INTEGER, LONG, DECIMAL -> Form.NUMBER;
      case FLOAT, DOUBLE -> Form.DOUBLE_BITS;
      case DATE -> Form.DAY;
      case TIMESTAMP -> Form.WALL_CLOCK;
      case TIMESTAMPTZ -> Form.INSTANT;
      case STRING, BINARY ->
          field.getLength() > LONGEST_PLAIN_STRING ? Form.HASHED_BYTES : Form.BYTES;
    };
  }

  private static String expression(
      Form form, Field field, ColumnType type, SessionSettings session) {
    String value = new MysqlDialect().quote(field.getColumnLabel());
    ColumnType own = MysqlTypes.column(field).type();
    MysqlWireType wire = MysqlWireType.of(field);
    boolean whole = wire.family == MysqlWireType.Family.NUMBER && wire != MysqlWireType.DECIMAL;
    String bytes =
        own.equals(ColumnType.BINARY)
            ? "CONCAT(" + value + ")"
            : "CAST(CONVERT(%s USING utf8mb4) AS BINARY)"
                .formatted(whole ? value + " + 0" : text(value, field, session));
    boolean same = own.equals(type);
    boolean ofText = own.equals(ColumnType.STRING);
    String time =
        ofText
            ? "IF(%1$s NOT REGEXP '%2$s', DATE '0001-01-01' + INTERVAL CRC32(%1$s) %% 300000 DAY, %1$s)"
                .formatted(value, YEAR_FIRST.formatted(""))
            : value;
    return switch (form) {
      case NUMBER ->
          orNull(
              type.kind() == Kind.BOOLEAN && ofText
                  ? "REPLACE(REPLACE(LOWER(TRIM(%s)), 'true', '1'), 'false', '0') <> 0"
                      .formatted(value)
                  : (whole && type.scale() == 0)
                      ? value + " + 0"
                      : "CAST(%s AS DECIMAL(65, %s))".formatted(value, type.scale()));
      case FLOAT_BITS, DOUBLE_BITS ->
          orNull(
              "ST_AsBinary(POINT(%s, 0))"
                  .formatted(
                      form == Form.FLOAT_BITS && wire != MysqlWireType.FLOAT
                          ? "CAST(" + value + " AS FLOAT)"
                          : value));
      case DAY -> "IFNULL(%s + 0, 0)".formatted(same ? value : "CAST(" + time + " AS DATE)");
      case WALL_CLOCK -> orZero(same ? value : "CAST(" + time + " AS DATETIME(6))");
      case INSTANT ->
          orZero(ofText ? "-1.0 - CRC32(" + value + ")" : "UNIX_TIMESTAMP(" + value + ")");
      case BYTES -> orNull("CONCAT(LENGTH(%1$s), ':', %1$s)".formatted(bytes));
      case HASHED_BYTES -> orNull("SHA2(" + bytes + ", 256)");
    };
  }

  /** As a read gives it when the column is a string. */
  private static String text(String value, Field field, SessionSettings session) {
    if (ExactSelect.sendsMicros(field, session)) {
      return "IF(UNIX_TIMESTAMP(%1$s) > 0, TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(%1$s) SECOND, %1$s)"
          .formatted(value);
    }
    return ExactSelect.unpadded(value, field, session);
  }

  private static String orNull(String value) {
    return "IFNULL(CAST(" + value + " AS BINARY), '" + NULL + "')";
  }

  private static String orZero(String time) {
    return "IFNULL(CAST(" + time + " AS DECIMAL(20, 6)), " + NO_TIME.toPlainString() + ")";
  }

  @Override
  public void encode(RowBatch batch, int row, RowHasher out) {
    out.putAscii(Long.toString(salt));
    for (int i = 0; i < forms.size(); i++) {
      out.putByte(',');
      ColumnVector values = batch.column(i);
      if (!values.isNull(row)) {
        put(forms.get(i), values, row, out);
      } else {
        out.putAscii(
            switch (forms.get(i)) {
              case DAY -> "0";
              case WALL_CLOCK, INSTANT -> NO_TIME.toPlainString();
              default -> NULL;
            });
      }
    }
  }

  private static void put(Form form, ColumnVector values, int row, RowHasher out) {
    switch (form) {
      case NUMBER -> out.putAscii(number(values, row));
      case FLOAT_BITS -> putPoint(Float.parseFloat(number(values, row)), out);
      case DOUBLE_BITS -> putPoint(Double.parseDouble(number(values, row)), out);
      case DAY -> out.putAscii(Long.toString(digits(LocalDate.ofEpochDay(values.getInt(row)))));
      case WALL_CLOCK -> out.putAscii(digits((LocalDateTime) requireNonNull(values.get(row))));
      case INSTANT -> out.putAscii(BigDecimal.valueOf(values.getLong(row), 6).toPlainString());
      case BYTES -> {
        out.putAscii(values.length(row) + ":");
        out.putBytes(values.bytes(), values.start(row), values.length(row));
      }
      case HASHED_BYTES ->
          out.putAscii(
              Hashing.sha256()
                  .hashBytes(values.bytes(), values.start(row), values.length(row))
                  .toString());
    }
  }

  private static String number(ColumnVector values, int row) {
    Object value = requireNonNull(values.get(row));
    return value instanceof Boolean flag ? (flag ? "1" : "0") : ValueText.of(value);
  }

  /** Little-endian, a point, and its two coordinates. */
  private static void putPoint(double x, RowHasher out) {
    out.putByte(1);
    out.putInt(Integer.reverseBytes(1));
    out.putLong(Long.reverseBytes(Double.doubleToLongBits(x)));
    out.putLong(0);
  }

  private static long digits(LocalDate day) {
    return 10_000L * day.getYear() + 100L * day.getMonthValue() + day.getDayOfMonth();
  }

  private static String digits(LocalDateTime time) {
    long clock = 10_000L * time.getHour() + 100L * time.getMinute() + time.getSecond();
    return BigDecimal.valueOf(1_000_000 * digits(time.toLocalDate()) + clock)
        .add(BigDecimal.valueOf(time.getNano() / 1000, 6))
        .toPlainString();
  }
}
