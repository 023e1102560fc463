package dev.culvert.store.types;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Base64;

/**
 * The one text form of every value, in datasets and objects alike. {@link ValueConverter} reads it.
 *
 * <p>In Java a value is a Boolean, Integer, Long, BigDecimal, Float, Double, LocalDate,
 * LocalDateTime (timestamp), Instant (timestamptz), byte[] or String. The {@code MAX} and {@code
 * MIN} of the three time classes stand for infinity and -infinity.
 */
public final class ValueText {
  public static final String INFINITY = "infinity";
  public static final String NEGATIVE_INFINITY = "-infinity";

  private ValueText() {}

  public static String of(Object value) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof Double number) {
      // Double.toString is not always the shortest form before Java 19.
      return NumberOutput.toString(number.doubleValue(), true);
    } else if (value instanceof Float number) {
      return NumberOutput.toString(number.floatValue(), true);
    } else if (value instanceof LocalDate date) {
      return date.equals(LocalDate.MAX)
          ? INFINITY
          : date.equals(LocalDate.MIN) ? NEGATIVE_INFINITY : date.toString();
    } else if (value instanceof LocalDateTime time) {
      return time.equals(LocalDateTime.MAX)
          ? INFINITY
          : time.equals(LocalDateTime.MIN) ? NEGATIVE_INFINITY : wallClock(time);
    } else if (value instanceof Instant time) {
      return time.equals(Instant.MAX)
          ? INFINITY
          : time.equals(Instant.MIN)
              ? NEGATIVE_INFINITY
              : wallClock(LocalDateTime.ofInstant(time, ZoneOffset.UTC)) + "Z";
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return value.toString();
  }

  private static String wallClock(LocalDateTime time) {
    StringBuilder text = new StringBuilder(32).append(time.toLocalDate()).append('T');
    twoDigits(text, time.getHour()).append(':');
    twoDigits(text, time.getMinute()).append(':');
    twoDigits(text, time.getSecond());
    int micros = time.getNano() / 1000;
    if (micros != 0) {
      twoDigits(text.append('.'), micros / 10_000);
      twoDigits(text, micros / 100 % 100);
      twoDigits(text, micros % 100);
    }
    return text.toString();
  }

  private static StringBuilder twoDigits(StringBuilder text, int value) {
    return text.append((char) ('0' + value / 10)).append((char) ('0' + value % 10));
  }
}
