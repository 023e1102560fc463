package dev.culvert.agent.publisher;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads options that are a number and a unit. */
final class Quantities {
  private static final Pattern QUANTITY = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]+)?) ?([a-z]+)");

  private Quantities() {}

  static final class Interval implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      Map<String, Integer> units =
          Map.of("ms", 1, "s", 1000, "m", 60_000, "h", 3_600_000, "d", 86_400_000);
      return Duration.ofMillis(parse(text, units, "a duration such as 500ms, 30s, 5m or 1h"));
    }
  }

  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      Map<String, Integer> units = Map.of("kb", 1 << 10, "mb", 1 << 20, "gb", 1 << 30);
      return parse(text, units, "a size such as 500MB or 2GB");
    }
  }

  private static long parse(String text, Map<String, Integer> units, String expected) {
    Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    Integer unit = parts.matches() ? units.get(parts.group(2)) : null;
    long amount =
        unit == null
            ? 0
            : new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit)).longValue();
    if (amount <= 0) {
      throw new TypeConversionException("'" + text + "' is not " + expected);
    }
    return amount;
  }
}
