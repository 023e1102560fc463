package dev.culvert.worker.sources.postgresql;

import static java.util.stream.Collectors.joining;

import java.nio.charset.Charset;
import java.util.regex.Matcher;
import java.util.stream.IntStream;

/**
 * Keeps a name that has no UTF-8 form from failing a whole query of the catalog. SQL_ASCII stores
 * any bytes, and a Windows code page also those that it leaves undefined. The server has no
 * conversion that survives them, so a pattern finds them first.
 */
final class CatalogNames {
  /** RFC 3629, section 4, with a dot for a continuation byte. */
  private static final String UTF_8 =
      ("[\\x01-\\x7f]|[\\xc2-\\xdf].|\\xe0[\\xa0-\\xbf].|[\\xe1-\\xec\\xee\\xef]..|\\xed[\\x80-\\x9f]."
              + "|\\xf0[\\x90-\\xbf]..|[\\xf1-\\xf3]...|\\xf4[\\x80-\\x8f]..")
          .replace(".", "[\\x80-\\xbf]");

  private static final String TEXT =
      "CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN '^(%s)*$' %s ELSE '' END"
          .formatted(
              UTF_8,
              IntStream.rangeClosed(1250, 1258)
                  .mapToObj(CatalogNames::codePage)
                  .collect(joining(" ")));

  private CatalogNames() {}

  /**
   * Writes out two functions that a read-only account cannot create: {@code is_text(name)}, and
   * {@code shown(name)}, which is the name, with octal escapes unless it is text.
   */
  static String expand(String sql) {
    return sql.replaceAll(
            "shown\\(([\\w.]+)\\)",
            "CASE WHEN is_text($1) THEN $1::text ELSE encode(convert_to($1, 'SQL_ASCII'), 'escape') END")
        .replaceAll("is_text\\(([\\w.]+)\\)", "($1 ~ " + Matcher.quoteReplacement(TEXT) + ")");
  }

  private static String codePage(int number) {
    Charset charset = Charset.forName("windows-" + number);
    String undefined =
        IntStream.rangeClosed(0x80, 0xff)
            .filter(octet -> new String(new byte[] {(byte) octet}, charset).equals("\uFFFD"))
            .mapToObj("\\x%x"::formatted)
            .collect(joining());
    return undefined.isEmpty() ? "" : "WHEN 'WIN%s' THEN '^[^%s]*$'".formatted(number, undefined);
  }
}
