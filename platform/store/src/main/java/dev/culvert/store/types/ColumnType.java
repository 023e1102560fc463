package dev.culvert.store.types;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.culvert.store.errors.CulvertException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The type of a dataset's column. Precision and scale are zero except for decimals. */
public record ColumnType(Kind kind, int precision, int scale) {
  public static final int MAX_PRECISION = 38;

  public static final ColumnType BOOLEAN = plain(Kind.BOOLEAN);
  public static final ColumnType INTEGER = plain(Kind.INTEGER);
  public static final ColumnType LONG = plain(Kind.LONG);
  public static final ColumnType FLOAT = plain(Kind.FLOAT);
  public static final ColumnType DOUBLE = plain(Kind.DOUBLE);
  public static final ColumnType DATE = plain(Kind.DATE);
  public static final ColumnType TIMESTAMP = plain(Kind.TIMESTAMP);
  public static final ColumnType TIMESTAMPTZ = plain(Kind.TIMESTAMPTZ);
  public static final ColumnType BINARY = plain(Kind.BINARY);
  public static final ColumnType STRING = plain(Kind.STRING);

  private static final Pattern DECIMAL =
      Pattern.compile("decimal\\s*\\(\\s*(\\d{1,4})\\s*,\\s*(\\d{1,4})\\s*\\)");

  /** A type without its precision and scale. */
  public enum Kind {
    BOOLEAN,
    INTEGER,
    LONG,
    DECIMAL,
    FLOAT,
    DOUBLE,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    BINARY,
    STRING;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static ColumnType decimal(int precision, int scale) {
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
      throw CulvertException.invalidDefinition(
          "decimal(" + precision + "," + scale + ") is not a type",
          "Give a precision from 1 to 38 and a scale no greater than it, or use string.");
    }
    return new ColumnType(Kind.DECIMAL, precision, scale);
  }

  /** Reads the form that {@link #toString} writes, in any letter case. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static ColumnType parse(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      return decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    }
    for (Kind kind : Kind.values()) {
      if (kind != Kind.DECIMAL && kind.toString().equals(name)) {
        return plain(kind);
      }
    }
    throw CulvertException.invalidDefinition(
        "\"" + text + "\" is not a type",
        "Use boolean, integer, long, decimal(p,s), float, double, date, timestamp, timestamptz,"
            + " binary or string.");
  }

  private static ColumnType plain(Kind kind) {
    return new ColumnType(kind, 0, 0);
  }

  @JsonValue
  @Override
  public String toString() {
    return kind == Kind.DECIMAL ? "decimal(" + precision + "," + scale + ")" : kind.toString();
  }
}
