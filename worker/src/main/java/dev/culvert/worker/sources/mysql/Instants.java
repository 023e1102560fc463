package dev.culvert.worker.sources.mysql;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/**
 * SQL that keeps a TIMESTAMP exact in the site's zone. The server sends and compares one as that
 * zone's wall clock, on which the hour that the clocks repeat comes twice.
 */
final class Instants {
  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("'TIMESTAMP '''uuuu-MM-dd HH:mm:ss.SSSSSS''", Locale.ROOT);

  /** No zone sets its clocks back by more. */
  private static final Duration GREATEST_SHIFT = Duration.ofHours(3);

  /** The first TIMESTAMP. CONVERT_TZ leaves an earlier time as it is. */
  private static final Instant FIRST = Instant.ofEpochSecond(1);

  private Instants() {}

  /** A TIMESTAMP column as it is stored: microseconds since 1970, and 0 for the zero date. */
  static String micros(String column) {
    return "COALESCE(CAST(UNIX_TIMESTAMP(%1$s) * 1000000 AS SIGNED), IF(%1$s IS NULL, NULL, 0))"
        .formatted(column);
  }

  /**
   * A wall-clock time that every later TIMESTAMP exceeds. It is the instant's own, unless the
   * clocks are about to go back: then it goes back with them, and some rows are read again.
   */
  static String lowerBound(Instant instant) {
    if (instant.isBefore(FIRST)) {
      return "(" + inUtc(instant) + " - INTERVAL 1 DAY)";
    }
    return "LEAST(%s, %s - INTERVAL %s HOUR)"
        .formatted(atSite(instant), atSite(instant.plus(GREATEST_SHIFT)), GREATEST_SHIFT.toHours());
  }

  static String literal(LocalDateTime wallClock) {
    return LITERAL.format(wallClock);
  }

  private static String atSite(Instant instant) {
    return "CONVERT_TZ(" + inUtc(instant) + ", '+00:00', @@session.time_zone)";
  }

  private static String inUtc(Instant instant) {
    return literal(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
  }
}
