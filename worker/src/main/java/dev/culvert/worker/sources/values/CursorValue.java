package dev.culvert.worker.sources.values;

import dev.culvert.store.errors.CulvertException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/** The value that an APPEND import binds to each {@code ?}. */
public sealed interface CursorValue {
  /**
   * Tells the kind from the spelling, which is enough to describe a query before its column's type
   * is known. Takes a number, or a date or time as in ISO 8601.
   */
  static CursorValue parse(String text) {
    String value = text.strip().replace(' ', 'T');
    try {
      if (value.matches("[+-]?\\d{1,80}(\\.\\d{1,80})?")) {
        return new Numeric(new BigDecimal(value));
      }
      if (!value.contains("T")) {
        return new Day(LocalDate.parse(value));
      }
      return value.matches(".*T.*[Z+-].*")
          ? new Moment(OffsetDateTime.parse(value).toInstant())
          : new WallClock(LocalDateTime.parse(value));
    } catch (DateTimeParseException e) {
      throw CulvertException.invalidDefinition(
          "incremental.initialValue " + text + " is not a number, a date or a time",
          "Write it like 0, 2020-01-01, 2020-01-01T00:00:00 or 2020-01-01T00:00:00Z.");
    }
  }

  /** For a {@code timestamp} column. No zone shifts it. */
  record WallClock(LocalDateTime value) implements CursorValue {}

  /** For a {@code timestamptz} column. */
  record Moment(Instant value) implements CursorValue {}

  record Day(LocalDate value) implements CursorValue {}

  record Numeric(BigDecimal value) implements CursorValue {}

  /** For a column whose {@link SourceColumn#rowVersion} is true. */
  record RowVersion(long value) implements CursorValue {}
}
