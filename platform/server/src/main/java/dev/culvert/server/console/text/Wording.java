package dev.culvert.server.console.text;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Puts messages, counts, sizes and times into one language, as of one moment. */
public record Wording(MessageBundle messages, Instant now) {
  private static final DateTimeFormatter EXACT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final List<String> SIZES = List.of("kB", "MB", "GB", "TB", "PB", "EB");

  public Language language() {
    return messages.language();
  }

  public String message(String key, Object... arguments) {
    return messages.format(key, arguments);
  }

  /** For a word that comes from elsewhere, such as a phase's name: itself, if it has no message. */
  public String term(String group, String word) {
    return messages.byKey().getOrDefault(group + "." + word.replace(' ', '-'), word);
  }

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public String exact(Instant time) {
    return EXACT.format(time);
  }

  public String ago(Instant time) {
    long seconds = Duration.between(time, now).toSeconds();
    if (seconds < 10) {
      return message("time.now");
    }
    if (seconds < 60) {
      return message("time.secondsAgo", seconds / 10 * 10);
    }
    if (seconds < 3_600) {
      return message("time.minutesAgo", seconds / 60);
    }
    return seconds < 48 * 3_600
        ? message("time.hoursAgo", seconds / 3_600)
        : message("time.daysAgo", seconds / 86_400);
  }

  public String duration(@Nullable Long millis) {
    if (millis == null) {
      return "–";
    }
    if (millis < 1_000) {
      return message("time.millis", millis);
    }
    if (millis < 60_000) {
      return message("time.seconds", millis / 1_000 + "." + millis % 1_000 / 100);
    }
    return message("time.minutes", millis / 60_000, millis % 60_000 / 1_000);
  }

  public String bytes(long bytes) {
    if (bytes < 1_000) {
      return bytes + " B";
    }
    int unit = 0;
    double size = bytes / 1_000.0;
    for (; size >= 999.95; size /= 1_000) {
      unit++;
    }
    return String.format(Locale.ROOT, "%.1f %s", size, SIZES.get(unit));
  }
}
