package dev.culvert.worker.sources;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;

/** The value that an APPEND import binds to each {@code ?}. */
public sealed interface Cursor {
  /** For a {@code timestamp} column. No zone shifts it. */
  record WallClock(LocalDateTime value) implements Cursor {}

  /** For a {@code timestamptz} column. */
  record Moment(Instant value) implements Cursor {}

  record Day(LocalDate value) implements Cursor {}

  record Numeric(BigDecimal value) implements Cursor {}

  /** For a column whose {@link SourceColumn#rowVersion} is true. */
  record RowVersion(long value) implements Cursor {}
}
