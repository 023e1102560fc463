package dev.culvert.objects.values;

import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Gives a value a property's type, if nothing of it is lost. */
public final class Conversion {
  /** Of a decimal. Writing out 1e999999999 would take minutes. */
  private static final int MAX_DIGITS = 1_000;

  private Conversion() {}

  /**
   * Converts a value.
   *
   * @param value one of the Java values that datasets hold; a string may spell a value of any type
   * @return null if the type has no such value
   */
  public static @Nullable Object convert(PropertyType type, Object value) {
    try {
      return switch (type.kind()) {
        case STRING -> value instanceof String ? value : ValueText.of(value);
        case BOOLEAN -> value instanceof Boolean ? value : truth(spelling(value));
        case INTEGER -> value instanceof Integer ? value : (Object) whole(value).intValueExact();
        case LONG -> value instanceof Long ? value : (Object) whole(value).longValueExact();
        case DECIMAL -> decimal(type.column(), number(value));
        case FLOAT -> value instanceof Float ? value : floating(spelling(value), true);
        case DOUBLE -> value instanceof Double ? value : floating(spelling(value), false);
        case DATE -> value instanceof LocalDate ? value : date(wallClock(spelling(value)));
        case TIMESTAMP -> value instanceof LocalDateTime ? value : wallClock(spelling(value));
        case TIMESTAMPTZ -> value instanceof Instant ? value : instant(spelling(value));
        case BINARY -> value instanceof byte[] ? value : bytes(value);
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return null;
    }
  }

  /** The token of the converted value, or null if the type has no such value. */
  public static @Nullable String token(PropertyType type, Object value) {
    Object converted = convert(type, value);
    return converted == null ? null : ValueTokens.of(converted);
  }

  /** How a value of the type is written, for a hint. */
  public static String example(PropertyType type) {
    return switch (type.kind()) {
      case STRING -> "any text";
      case BOOLEAN -> "true or false";
      case INTEGER, LONG -> "a whole number within its range";
      case DECIMAL, FLOAT, DOUBLE -> "a number such as 12.5, with no more digits than it holds";
      case DATE -> "a date such as 2026-03-01";
      case TIMESTAMP -> "a time without an offset, such as 2026-03-01T08:15:00";
      case TIMESTAMPTZ -> "a time with an offset, such as 2026-03-01T08:15:00Z";
      case BINARY -> "base64";
    };
  }

  private static String spelling(Object value) {
    require(!(value instanceof byte[]));
    String text = value instanceof String typed ? typed.strip() : ValueText.of(value);
    require(text.length() <= 2 * MAX_DIGITS);
    return text;
  }

  private static Boolean truth(String text) {
    boolean truth = text.equalsIgnoreCase("true") || text.equals("1");
    require(truth || text.equalsIgnoreCase("false") || text.equals("0"));
    return truth;
  }

  private static BigDecimal number(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal;
    }
    return value instanceof Long || value instanceof Integer
        ? BigDecimal.valueOf(((Number) value).longValue())
        : new BigDecimal(spelling(value));
  }

  /** A large double's shortest spelling ends in zeros that its value does not have. */
  private static BigDecimal whole(Object value) {
    return value instanceof Double || value instanceof Float
        ? new BigDecimal(((Number) value).doubleValue())
        : number(value);
  }

  private static BigDecimal decimal(@Nullable ColumnType column, BigDecimal number) {
    long wholeDigits = number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
    require(wholeDigits <= MAX_DIGITS && Math.abs((long) number.scale()) <= MAX_DIGITS);
    if (column == null) {
      return number.scale() < 0 ? number.setScale(0, RoundingMode.UNNECESSARY) : number;
    }
    require(wholeDigits <= column.precision() - column.scale());
    return number.setScale(column.scale(), RoundingMode.UNNECESSARY);
  }

  /** Exact means that the nearest float or double gives back every digit that was written. */
  private static Number floating(String text, boolean single) {
    Number nearest = single ? (Number) Float.valueOf(text) : (Number) Double.valueOf(text);
    String shortest = ValueText.of(nearest);
    if (!shortest.equals(text)) {
      BigDecimal written = new BigDecimal(text);
      MathContext digits = new MathContext(written.precision(), RoundingMode.HALF_EVEN);
      require(
          new BigDecimal(shortest).compareTo(written) == 0
              || new BigDecimal(nearest.doubleValue()).round(digits).compareTo(written) == 0);
    }
    return nearest;
  }

  private static LocalDate date(LocalDateTime time) {
    require(time.toLocalTime().equals(LocalTime.MIDNIGHT) || time.equals(LocalDateTime.MAX));
    return time.toLocalDate();
  }

  private static LocalDateTime wallClock(String text) {
    if (isInfinite(text)) {
      return text.startsWith("-") ? LocalDateTime.MIN : LocalDateTime.MAX;
    }
    WrittenTime time = WrittenTime.parse(text);
    require(time.offset() == null && time.fitsMicroseconds());
    return time.local();
  }

  private static Instant instant(String text) {
    if (isInfinite(text)) {
      return text.startsWith("-") ? Instant.MIN : Instant.MAX;
    }
    WrittenTime time = WrittenTime.parse(text);
    require(time.offset() != null && time.fitsMicroseconds());
    return time.local().atOffset(time.offset()).withOffsetSameInstant(ZoneOffset.UTC).toInstant();
  }

  private static boolean isInfinite(String text) {
    return text.equalsIgnoreCase(ValueText.INFINITY)
        || text.equalsIgnoreCase(ValueText.NEGATIVE_INFINITY);
  }

  private static byte[] bytes(Object value) {
    require(value instanceof String);
    return Base64.getDecoder().decode(((String) value).strip());
  }

  private static void require(boolean exact) {
    if (!exact) {
      throw new ArithmeticException("not exact");
    }
  }
}
