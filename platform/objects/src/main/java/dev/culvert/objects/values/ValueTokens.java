package dev.culvert.objects.values;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.culvert.store.types.ValueText;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Values as they are stored. A token is a value's JSON text, and an object is its tokens joined by
 * a separator, with nothing for a null. JSON escapes every control character, so the separator
 * occurs in no token, PostgreSQL never sees a NUL, and serving an object parses nothing.
 */
public final class ValueTokens {
  public static final char SEPARATOR = '\u001f';

  /** Datasets and streams have their own limits on a value's size. */
  public static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final int SHOWN_LENGTH = 80;

  private ValueTokens() {}

  public static String of(Object value) {
    if (value instanceof String text) {
      return quote(text);
    }
    String text = ValueText.of(value);
    boolean bare =
        value instanceof Long
            || value instanceof Integer
            || value instanceof Boolean
            || (value instanceof Double number && Double.isFinite(number))
            || (value instanceof Float number && Float.isFinite(number));
    return bare ? text : '"' + text + '"';
  }

  /** The text form of the token's value. */
  public static String text(String token) {
    if (token.charAt(0) != '"') {
      return token;
    }
    if (token.indexOf('\\') < 0) {
      return token.substring(1, token.length() - 1);
    }
    try (JsonParser parser = JSON.createParser(token)) {
      return parser.nextTextValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A value for a message: quoted if it is text, and short. */
  public static String shown(Object value) {
    return shortened(of(value));
  }

  public static String shortened(String text) {
    return text.codePointCount(0, text.length()) <= SHOWN_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(0, SHOWN_LENGTH)) + "...";
  }

  /** Nulls at the end are left out, so a new property changes no object until it has a value. */
  public static String join(@Nullable String[] tokens) {
    int end = tokens.length;
    while (end > 0 && tokens[end - 1] == null) {
      end--;
    }
    int length = end;
    for (String token : tokens) {
      length += token == null ? 0 : token.length();
    }
    StringBuilder joined = new StringBuilder(length);
    for (int i = 0; i < end; i++) {
      if (i > 0) {
        joined.append(SEPARATOR);
      }
      if (tokens[i] != null) {
        joined.append(tokens[i]);
      }
    }
    return joined.toString();
  }

  public static @Nullable String[] split(String joined, int width) {
    @Nullable String[] tokens = new String[width];
    int start = 0;
    for (int i = 0; i < width && start < joined.length(); i++) {
      int found = joined.indexOf(SEPARATOR, start);
      int end = found < 0 ? joined.length() : found;
      tokens[i] = end == start ? null : joined.substring(start, end);
      start = end + 1;
    }
    return tokens;
  }

  /** SQL for one token of the joined ones, which is empty for a null. */
  public static String sql(String joined, int slot) {
    return "split_part(%s, chr(%s), %s)".formatted(joined, (int) SEPARATOR, slot + 1);
  }

  private static String quote(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        StringBuilder quoted = new StringBuilder(text.length() + 16).append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
      }
    }
    return '"' + text + '"';
  }
}
