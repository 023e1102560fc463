package dev.culvert.worker.sources.postgresql;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;

/** Reads dates and times in the ISO style. The driver fails on a leap day BC. */
final class PostgresTimes {
  private static final DateTimeFormatter FORMAT =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR_OF_ERA, 4, 7, SignStyle.NOT_NEGATIVE)
          .appendPattern("-MM-dd[ HH:mm:ss]")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 6, true)
          .optionalStart()
          .appendOffset("+HH:mm:ss", "+00")
          .optionalEnd()
          .optionalStart()
          .appendText(ChronoField.ERA, Map.of(0L, " BC"))
          .optionalEnd()
          .parseDefaulting(ChronoField.ERA, 1)
          .toFormatter(Locale.ROOT);

  private PostgresTimes() {}

  static LocalDate date(String text) {
    return switch (text) {
      case "infinity" -> LocalDate.MAX;
      case "-infinity" -> LocalDate.MIN;
      default -> LocalDate.parse(text, FORMAT);
    };
  }

  static LocalDateTime wallClock(String text) {
    return switch (text) {
      case "infinity" -> LocalDateTime.MAX;
      case "-infinity" -> LocalDateTime.MIN;
      default -> LocalDateTime.parse(text, FORMAT);
    };
  }

  static Instant instant(String text) {
    return switch (text) {
      case "infinity" -> Instant.MAX;
      case "-infinity" -> Instant.MIN;
      default -> OffsetDateTime.parse(text, FORMAT).toInstant();
    };
  }
}
