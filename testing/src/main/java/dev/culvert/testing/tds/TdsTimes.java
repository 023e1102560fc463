package dev.culvert.testing.tds;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** Dates and times as MS-TDS section 2.2.5.5.1.8 puts them on the wire. */
final class TdsTimes {
  private TdsTimes() {}

  static byte[] smallDatetime(String text) {
    LocalDateTime value = LocalDateTime.parse(text);
    int minutes = value.toLocalTime().toSecondOfDay() / 60;
    return new TdsBytes().number(daysSince1900(value), 2).number(minutes, 2).toArray();
  }

  /** Counts time in three-hundredths of a second. */
  static byte[] datetime(String text) {
    LocalDateTime value = LocalDateTime.parse(text);
    long ticks = Math.round(value.toLocalTime().toNanoOfDay() * 3 / 1e7);
    return new TdsBytes().number(daysSince1900(value), 4).number(ticks, 4).toArray();
  }

  private static long daysSince1900(LocalDateTime value) {
    return ChronoUnit.DAYS.between(LocalDate.of(1900, 1, 1), value.toLocalDate());
  }

  static byte[] days(LocalDate date) {
    return new TdsBytes().number(ChronoUnit.DAYS.between(LocalDate.of(1, 1, 1), date), 3).toArray();
  }

  static TdsBytes ticks(LocalTime time, int scale) {
    long ticks = time.toNanoOfDay() / BigInteger.TEN.pow(9 - scale).longValue();
    return new TdsBytes().number(ticks, scale <= 2 ? 3 : scale <= 4 ? 4 : 5);
  }

  static TdsBytes dateAndTime(LocalDateTime value, int scale) {
    return ticks(value.toLocalTime(), scale).raw(days(value.toLocalDate()));
  }

  /** The date and time are those of UTC. */
  static byte[] withOffset(OffsetDateTime value, int scale) {
    return dateAndTime(value.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), scale)
        .number(value.getOffset().getTotalSeconds() / 60, 2)
        .toArray();
  }
}
