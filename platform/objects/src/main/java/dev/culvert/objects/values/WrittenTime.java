package dev.culvert.objects.values;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date with its year first, which no country reads differently, and perhaps a time and offset.
 */
record WrittenTime(LocalDateTime local, @Nullable ZoneOffset offset) {
  /** Several times quicker than a DateTimeFormatter, and every row of a stream may have a time. */
  private static final Pattern FORM =
      Pattern.compile(
          "([-+]\\d{4,9}|\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)"
              + "(?:[Tt ](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)? ?([Zz]|[-+][\\d:]{2,5})?)?");

  static WrittenTime parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new DateTimeException("not a date");
    }
    int nanos = number(text, parts, 7);
    for (int digits = parts.end(7) - parts.start(7); digits < 9; digits++) {
      nanos *= 10;
    }
    LocalDateTime local =
        LocalDateTime.of(
            number(text, parts, 1),
            number(text, parts, 2),
            number(text, parts, 3),
            number(text, parts, 4),
            number(text, parts, 5),
            number(text, parts, 6),
            nanos);
    String offset = parts.group(8);
    return new WrittenTime(local, offset == null ? null : ZoneOffset.of(offset.replace('z', 'Z')));
  }

  boolean fitsMicroseconds() {
    return local.truncatedTo(ChronoUnit.MICROS).equals(local);
  }

  private static int number(String text, Matcher parts, int group) {
    return parts.start(group) < 0
        ? 0
        : Integer.parseInt(text, parts.start(group), parts.end(group), 10);
  }
}
