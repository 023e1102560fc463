package dev.culvert.worker.sources.session;

import dev.culvert.datasets.rows.Values;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * The conversions that {@code columnTypes} can ask for. Each keeps the value exactly or has no
 * result. A float or double stands for the shortest decimal that reads back as it.
 */
final class Conversion {
  private static final Set<Kind> NUMBERS =
      EnumSet.of(Kind.BOOLEAN, Kind.INTEGER, Kind.LONG, Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE);
  private static final Set<Kind> WALL_CLOCK = EnumSet.of(Kind.DATE, Kind.TIMESTAMP);

  /** No number or time is written longer, and parsing digits takes quadratic time. */
  private static final int MAX_TEXT = 20_000;

  private Conversion() {}

  static boolean exists(ColumnType from, ColumnType to) {
    Set<Kind> both = EnumSet.of(from.kind(), to.kind());
    return both.size() == 1
        || from.kind() == Kind.STRING
        || NUMBERS.containsAll(both)
        || WALL_CLOCK.containsAll(both);
  }

  static Optional<Object> convert(Object value, ColumnType to) {
    if (value instanceof LocalDate date) {
      return Optional.of(date.equals(LocalDate.MAX) ? LocalDateTime.MAX : date.atStartOfDay());
    }
    if (value instanceof LocalDateTime time) {
      return time.equals(LocalDateTime.MAX) || time.toLocalTime().equals(LocalTime.MIDNIGHT)
          ? Optional.of(time.toLocalDate())
          : Optional.empty();
    }

    String text = value instanceof Boolean flag ? (flag ? "1" : "0") : Values.text(value).strip();
    if (text.length() > MAX_TEXT) {
      return Optional.empty();
    }
    return switch (to.kind()) {
      case BOOLEAN -> toBoolean(text);
      case FLOAT, DOUBLE -> Values.parse(to, text).filter(number -> isSameNumber(number, text));
      case TIMESTAMP, TIMESTAMPTZ -> Values.parse(to, text.replaceFirst(" ", "T"));
      default -> Values.parse(to, text);
    };
  }

  private static Optional<Object> toBoolean(String text) {
    return Values.parse(ColumnType.BOOLEAN, text.toLowerCase(Locale.ROOT))
        .or(
            () ->
                Values.parse(ColumnType.INTEGER, text)
                    .filter(number -> number.equals(0) || number.equals(1))
                    .map(number -> number.equals(1)));
  }

  private static boolean isSameNumber(Object number, String text) {
    String written = Values.text(number);
    return written.equals(text) || new BigDecimal(written).compareTo(new BigDecimal(text)) == 0;
  }
}
