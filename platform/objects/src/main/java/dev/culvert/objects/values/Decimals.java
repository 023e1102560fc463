package dev.culvert.objects.values;

import com.google.common.base.CharMatcher;
import java.util.regex.Pattern;

/** Decimal numbers in their text form. */
public final class Decimals {
  /** A number whose fraction ends in a zero. PostgreSQL reads this expression as Java does. */
  public static final String PADDED = "-?(0|[1-9][0-9]*)\\.[0-9]*0";

  private static final Pattern PADDED_PATTERN = Pattern.compile(PADDED);

  private Decimals() {}

  /** 2.5 for 2.50, and 7 for 7.0. Any other text stays as it is. */
  public static String shortest(String text) {
    if (!text.endsWith("0") || !PADDED_PATTERN.matcher(text).matches()) {
      return text;
    }
    return CharMatcher.is('.').trimTrailingFrom(CharMatcher.is('0').trimTrailingFrom(text));
  }
}
