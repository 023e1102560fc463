package dev.culvert.store.types;

import java.text.Normalizer;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates and times as people type them, and as database clients and spreadsheets show them. */
public final class TimeText {
  /** One meaning of a text. A date alone stands for its midnight. */
  public record Reading(LocalDateTime wallClock, @Nullable ZoneOffset offset) {}

  /** Several times quicker than a DateTimeFormatter, and every row of a stream may have a time. */
  private static final Pattern YEAR_FIRST =
      Pattern.compile(
          "([-+]0?\\d{4,9}|\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)"
              + "(?:[Tt ](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9})?)?)? ?([Zz]|[-+][\\d:]{2,8})?)?");

  private static final Pattern SPACES = Pattern.compile("\\s+");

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

  private TimeText() {}

  /** All that the text can mean: nothing if it is no date, and two things for 01/02/2024. */
  public static List<Reading> readings(String text) {
    Matcher parts = YEAR_FIRST.matcher(text);
    if (parts.matches()) {
      try {
        return List.of(read(text, parts));
      } catch (DateTimeException e) {
        return List.of();
      }
    }
    String plain = SPACES.matcher(Normalizer.normalize(text, Normalizer.Form.NFKC)).replaceAll(" ");
    return FORMS.stream().flatMap(form -> read(plain, form).stream()).distinct().toList();
  }

  private static Reading read(String text, Matcher parts) {
    int nanos = number(text, parts, 7);
    for (int digits = parts.end(7) - parts.start(7); digits < 9; digits++) {
      nanos *= 10;
    }
    LocalDateTime wallClock =
        LocalDateTime.of(
            number(text, parts, 1),
            number(text, parts, 2),
            number(text, parts, 3),
            number(text, parts, 4),
            number(text, parts, 5),
            number(text, parts, 6),
            nanos);
    String offset = parts.group(8);
    return new Reading(wallClock, offset == null ? null : ZoneOffset.of(offset.replace('z', 'Z')));
  }

  private static int number(String text, Matcher parts, int group) {
    return parts.start(group) < 0
        ? 0
        : Integer.parseInt(text, parts.start(group), parts.end(group), 10);
  }

  private static Optional<Reading> read(String text, DateTimeFormatter form) {
    try {
      // Most forms do not match, and this finds that out without the cost of an exception.
      ParsePosition end = new ParsePosition(0);
      if (form.parseUnresolved(text, end) == null || end.getIndex() < text.length()) {
        return Optional.empty();
      }
      TemporalAccessor parsed = form.parse(text);
      LocalDate date = LocalDate.from(parsed);
      LocalTime time = parsed.query(TemporalQueries.localTime());
      boolean timeIsLost = time == null && parsed.isSupported(ChronoField.MINUTE_OF_HOUR);
      if (timeIsLost || date.getYear() < 1 || date.getYear() > 9999) {
        return Optional.empty();
      }
      return Optional.of(
          new Reading(
              date.atTime(Objects.requireNonNullElse(time, LocalTime.MIDNIGHT)),
              parsed.query(TemporalQueries.offset())));
    } catch (DateTimeException | ArithmeticException e) {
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
}
