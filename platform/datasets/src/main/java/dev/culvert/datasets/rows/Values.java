package dev.culvert.datasets.rows;

import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.Optional;

/**
 * The one text form of every value, which is also what its JSON holds.
 *
 * <p>In Java a value is a Boolean, Integer, Long, BigDecimal (at the column's scale), Float,
 * Double, LocalDate, LocalDateTime (timestamp), Instant (timestamptz), byte[] or String. The {@code
 * MAX} and {@code MIN} of the three time classes stand for infinity and -infinity.
 */
public final class Values {
  private static final String INFINITY = "infinity";
  private static final String NEGATIVE_INFINITY = "-infinity";

  private Values() {}

  public static String text(Object value) {
    return ValueText.of(value);
  }

  /**
   * The value of this type that {@link #text} writes so, or the same number or instant in another
   * spelling. Empty if there is none. Only a float or double is rounded, to the nearest.
   */
  public static Optional<Object> parse(ColumnType type, String text) {
    try {
      return Optional.of(
          switch (type.kind()) {
            case BOOLEAN -> parseBoolean(text);
            case INTEGER -> new BigDecimal(text).intValueExact();
            case LONG -> new BigDecimal(text).longValueExact();
            case DECIMAL -> exactly(type, new BigDecimal(text));
            case FLOAT -> (float) inRange(text, Float.parseFloat(text));
            case DOUBLE -> inRange(text, Double.parseDouble(text));
            case DATE -> parseDate(text);
            case TIMESTAMP -> parseDateTime(text);
            case TIMESTAMPTZ -> parseInstant(text);
            case BINARY -> Base64.getDecoder().decode(text);
            case STRING -> text;
          });
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return Optional.empty();
    }
  }

  /** The same number at the type's scale, or an ArithmeticException. */
  static BigDecimal exactly(ColumnType type, BigDecimal value) {
    if (value.signum() == 0) {
      return BigDecimal.valueOf(0, type.scale());
    }
    // Judged by size first, since rescaling 1e999999999 would take minutes.
    long wholeDigits = (long) value.precision() - value.scale();
    if (wholeDigits > type.precision() - type.scale() || wholeDigits <= -type.scale()) {
      throw new ArithmeticException("out of range");
    }
    return value.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  private static boolean parseBoolean(String text) {
    if (!text.equals("true") && !text.equals("false")) {
      throw new IllegalArgumentException("not a boolean");
    }
    return text.equals("true");
  }

  private static double inRange(String text, double parsed) {
    if (text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity")) {
      return parsed;
    }
    boolean zero = new BigDecimal(text).signum() == 0;
    if (Double.isInfinite(parsed) || (parsed == 0 && !zero)) {
      throw new ArithmeticException("out of range");
    }
    return parsed;
  }

  private static LocalDate parseDate(String text) {
    return switch (text) {
      case INFINITY -> LocalDate.MAX;
      case NEGATIVE_INFINITY -> LocalDate.MIN;
      default -> JavaValues.date(JavaValues.days(LocalDate.parse(text)));
    };
  }

  private static LocalDateTime parseDateTime(String text) {
    return switch (text) {
      case INFINITY -> LocalDateTime.MAX;
      case NEGATIVE_INFINITY -> LocalDateTime.MIN;
      default -> JavaValues.dateTime(JavaValues.micros(LocalDateTime.parse(text)));
    };
  }

  private static Instant parseInstant(String text) {
    return switch (text) {
      case INFINITY -> Instant.MAX;
      case NEGATIVE_INFINITY -> Instant.MIN;
      default -> JavaValues.instant(JavaValues.micros(OffsetDateTime.parse(text).toInstant()));
    };
  }
}
