package dev.culvert.store.connectivity;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import dev.culvert.store.errors.CulvertException;
import java.text.Normalizer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Dates and times as people type them, and as database clients and spreadsheets show them. */
final class TimeSpellings {
  private static final List<DateTimeFormatter> FORMS =
      Stream.of(
              "uuuu-M-d",
              "uuuu/M/d",
              "uuuu.M.d",
              "uuuu年M月d日",
              "d/M/uuuu",
              "M/d/uuuu",
              "d-M-uuuu",
              "M-d-uuuu",
              "d.M.uuuu",
              "d-MMM-uuuu",
              "d MMM uuuu",
              "d MMMM uuuu",
              "MMM d[,] uuuu",
              "MMMM d[,] uuuu")
          .flatMap(date -> Stream.of(form(date, "H", ""), form(date, "h", "[ ]a")))
          .toList();

  private TimeSpellings() {}

  /** Tries every form, and refuses text on which they disagree, such as 01/02/2024. */
  static InitialValue.Time read(String typed) {
    String text = Normalizer.normalize(typed, Normalizer.Form.NFKC).replaceAll("\\s+", " ");
    List<InitialValue.Time> readings =
        FORMS.stream().flatMap(form -> read(text, form).stream()).distinct().toList();
    if (readings.size() > 1) {
      throw invalidDefinition(
          "\"" + typed + "\" can be read with the day first or with the month first",
          "Write " + readings.get(0) + " or " + readings.get(1) + ".");
    }
    return readings.stream().findAny().orElseThrow(() -> unreadable(typed));
  }

  private static Optional<InitialValue.Time> read(String text, DateTimeFormatter form) {
    try {
      TemporalAccessor parsed = form.parse(text);
      LocalDate date = LocalDate.from(parsed);
      LocalTime time = parsed.query(TemporalQueries.localTime());
      ZoneOffset offset = parsed.query(TemporalQueries.offset());
      boolean timeIsLost = time == null && parsed.isSupported(ChronoField.MINUTE_OF_HOUR);
      if (timeIsLost || date.getYear() < 1 || date.getYear() > 9999) {
        return Optional.empty();
      }
      return Optional.of(
          new InitialValue.Time(
              date.atTime(Objects.requireNonNullElse(time, LocalTime.MIDNIGHT)), offset));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private static DateTimeFormatter form(String date, String hour, String afterTime) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(date)
        .optionalStart()
        .appendPattern("[,][ ]['T']" + hour + ":mm")
        .optionalStart()
        .appendPattern(":ss")
        .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
        .optionalEnd()
        .appendPattern(afterTime + "[ ]")
        .optionalStart()
        .appendOffset("+HHMM", "UTC")
        .optionalEnd()
        .optionalStart()
        .appendOffset("+HH:mm", "Z")
        .optionalEnd()
        .optionalEnd()
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  private static CulvertException unreadable(String typed) {
    return invalidDefinition(
        "\"" + typed + "\" is not a number, a date or a time",
        "Write it like 1000, 2020-01-31 or 2020-01-31T08:00:00, with a year of four digits and no"
            + " separators in a number.");
  }
}
