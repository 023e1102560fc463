package dev.culvert.store.types;

import dev.culvert.store.types.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Gives a value another type, if nothing of it is lost. It takes the Java values that {@link
 * ValueText} lists, and a string may spell a value of any type, in any way that has one meaning.
 */
public final class ValueConverter {
  /** No number or time is written longer, and parsing digits takes quadratic time. */
  private static final int MAX_TEXT = 20_000;

  /** Of a decimal with no precision. Writing out 1e999999999 would take minutes. */
  private static final int MAX_DIGITS = 1_000;

  private static final Pattern WITH_COMMA = Pattern.compile("[-+]?[\\d.]+,[\\d.,]+");

  private ValueConverter() {}

  /** Empty if the type has no such value. */
  public static Optional<Object> convert(Object value, ColumnType type) {
    return unlessRefused(() -> exact(value, type));
  }

  /** The same, but a float or double may be the nearest one, if the number is within its range. */
  public static Optional<Object> nearest(String text, ColumnType type) {
    if (type.kind() != Kind.FLOAT && type.kind() != Kind.DOUBLE) {
      return convert(text, type);
    }
    return unlessRefused(() -> rounded(spelling(text), type));
  }

  /** To a decimal that keeps the value's own scale. */
  public static Optional<BigDecimal> toDecimal(Object value) {
    return unlessRefused(
        () -> {
          BigDecimal number = number(value);
          require(
              wholeDigits(number) <= MAX_DIGITS && Math.abs((long) number.scale()) <= MAX_DIGITS);
          return number.scale() < 0 ? number.setScale(0, RoundingMode.UNNECESSARY) : number;
        });
  }

  /** The same number at a decimal type's scale, or an ArithmeticException. */
  public static BigDecimal rescale(BigDecimal number, ColumnType type) {
    if (number.signum() == 0) {
      return BigDecimal.valueOf(0, type.scale());
    }
    // Judged by size first, since rescaling 1e999999999 would take minutes.
    long digits = wholeDigits(number);
    require(digits <= type.precision() - type.scale() && digits > -type.scale());
    return number.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  /** What a refused value is, if it has more than one meaning. It does not quote the value. */
  public static Optional<String> ambiguity(Object value, Kind kind) {
    return unlessRefused(() -> spelling(value))
        .map(
            text ->
                switch (kind) {
                  case INTEGER, LONG, DECIMAL, FLOAT, DOUBLE ->
                      WITH_COMMA.matcher(text).matches()
                          ? "a number whose comma may mark thousands or decimals"
                          : null;
                  case DATE, TIMESTAMP, TIMESTAMPTZ -> {
                    List<TimeText.Reading> readings = TimeText.readings(text);
                    if (readings.size() > 1) {
                      yield "a date that can be read with the day first or with the month first";
                    }
                    yield kind == Kind.TIMESTAMPTZ
                            && readings.stream().anyMatch(time -> time.offset() == null)
                        ? "a time that has no offset and so could be in any zone"
                        : null;
                  }
                  case BOOLEAN, BINARY, STRING -> null;
                });
  }

  private static Object exact(Object value, ColumnType type) {
    return switch (type.kind()) {
      case STRING -> value instanceof String ? value : ValueText.of(value);
      case BOOLEAN -> value instanceof Boolean ? value : truth(spelling(value));
      case INTEGER -> value instanceof Integer ? value : (Object) whole(value).intValueExact();
      case LONG -> value instanceof Long ? value : (Object) whole(value).longValueExact();
      case DECIMAL -> rescale(number(value), type);
      case FLOAT -> value instanceof Float ? value : floating(spelling(value), type);
      case DOUBLE -> value instanceof Double ? value : floating(spelling(value), type);
      case DATE -> value instanceof LocalDate ? value : date(wallClock(value));
      case TIMESTAMP -> wallClock(value);
      case TIMESTAMPTZ -> value instanceof Instant ? value : instant(spelling(value));
      case BINARY -> value instanceof byte[] ? value : bytes(value);
    };
  }

  private static String spelling(Object value) {
    require(!(value instanceof byte[]));
    String text = value instanceof Boolean flag ? (flag ? "1" : "0") : ValueText.of(value).strip();
    require(text.length() <= MAX_TEXT);
    return text;
  }

  private static Boolean truth(String text) {
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return text.equalsIgnoreCase("true");
    }
    int number = new BigDecimal(text).intValueExact();
    require(number == 0 || number == 1);
    return number == 1;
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

  private static long wholeDigits(BigDecimal number) {
    return number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
  }

  /** Exact means that the nearest float or double gives back every digit that was written. */
  private static Number floating(String text, ColumnType type) {
    Number nearest = rounded(text, type);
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

  private static Number rounded(String text, ColumnType type) {
    Number nearest =
        type.kind() == Kind.FLOAT ? (Number) Float.valueOf(text) : (Number) Double.valueOf(text);
    if (!text.equals("NaN") && !text.equals("Infinity") && !text.equals("-Infinity")) {
      boolean zero = new BigDecimal(text).signum() == 0;
      require(Double.isFinite(nearest.doubleValue()) && (zero || nearest.doubleValue() != 0));
    }
    return nearest;
  }

  private static LocalDate date(LocalDateTime time) {
    require(time.toLocalTime().equals(LocalTime.MIDNIGHT) || time.equals(LocalDateTime.MAX));
    return time.toLocalDate();
  }

  private static LocalDateTime wallClock(Object value) {
    if (value instanceof LocalDateTime time) {
      return time;
    } else if (value instanceof LocalDate date) {
      return date.equals(LocalDate.MAX) ? LocalDateTime.MAX : date.atStartOfDay();
    }
    String text = spelling(value);
    if (isInfinite(text)) {
      return text.startsWith("-") ? LocalDateTime.MIN : LocalDateTime.MAX;
    }
    TimeText.Reading time = onlyReading(text);
    require(time.offset() == null);
    return time.wallClock();
  }

  private static Instant instant(String text) {
    if (isInfinite(text)) {
      return text.startsWith("-") ? Instant.MIN : Instant.MAX;
    }
    TimeText.Reading time = onlyReading(text);
    require(time.offset() != null);
    // By way of UTC, which refuses an instant that has no text.
    return time.wallClock()
        .atOffset(time.offset())
        .withOffsetSameInstant(ZoneOffset.UTC)
        .toInstant();
  }

  private static TimeText.Reading onlyReading(String text) {
    List<TimeText.Reading> readings = TimeText.readings(text);
    require(
        readings.size() == 1
            && readings.get(0).wallClock().get(ChronoField.NANO_OF_SECOND) % 1000 == 0);
    return readings.get(0);
  }

  private static boolean isInfinite(String text) {
    return text.equalsIgnoreCase(ValueText.INFINITY)
        || text.equalsIgnoreCase(ValueText.NEGATIVE_INFINITY);
  }

  private static byte[] bytes(Object value) {
    require(value instanceof String);
    return Base64.getDecoder().decode(((String) value).strip());
  }

  private static <T> Optional<T> unlessRefused(Supplier<T> conversion) {
    try {
      return Optional.of(conversion.get());
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return Optional.empty();
    }
  }

  private static void require(boolean exact) {
    if (!exact) {
      throw new ArithmeticException("not exact");
    }
  }
}
