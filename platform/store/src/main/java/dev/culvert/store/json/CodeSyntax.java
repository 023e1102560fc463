package dev.culvert.store.json;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a language's comments and quotes are, which is all that reading a definition asks. */
@SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
public enum CodeSyntax {
  /**
   * A source's SQL. A definition does not say which database it is for, so it is read both without
   * backslash escapes and with MySQL's. {@code #>} and {@code #-} are PostgreSQL's operators, and
   * {@code order#} is a name in SQL Server.
   */
  SOURCE_SQL(
      "--|(?<![\\p{L}\\p{N}_#])#(?!>|-(?!-))",
      Quotes.STANDARD + Quotes.DOLLARS + Quotes.NAMES,
      Quotes.ESCAPING + Quotes.DOLLARS + Quotes.NAMES),
  DUCKDB_SQL("--", Quotes.STANDARD + Quotes.DOLLARS),
  CEL("//", Quotes.CEL);

  /** Each ends at the end of the text if it is not closed, so that no text is searched twice. */
  private static final class Quotes {
    static final String ESCAPING = "'(?:[^'\\\\]|\\\\.)*+'?|\"(?:[^\"\\\\]|\\\\.)*+\"?";
    static final String STANDARD = "(?<!\\w)[eE]'(?:[^'\\\\]|\\\\.|'')*+'?|'[^']*+'?|\"[^\"]*+\"?";
    static final String DOLLARS = "|(?<![\\w$])(?<tag>\\$\\w*+\\$).*?(?:\\k<tag>|\\z)";
    static final String NAMES = "|`[^`]*+`?|\\[[^\\[\\]\\r\\n]*+\\]";
    static final String CEL =
        "(?<!\\w)[rR](?<raw>'''|\"\"\"|['\"]).*?(?:\\k<raw>|\\z)"
            + "|(?<long>'''|\"\"\")(?:\\\\.|(?!\\k<long>).)*+\\k<long>?|"
            + ESCAPING;
  }

  enum Kind {
    LINE_COMMENT,
    BLOCK_COMMENT,
    QUOTED,
    OTHER
  }

  /** A comment, a quoted text, or a run of other characters. Plain spaces lie between them. */
  record Part(Kind kind, int start, String text) {}

  private final List<Pattern> readings;

  CodeSyntax(String lineComment, String... quotes) {
    String parts =
        "(?<line>(?:%s)[^\\r\\n]*+)|(?<block>/\\*.*?(?:\\*/|\\z))|(?<quoted>%s)|\\w++|\\S";
    readings =
        Stream.of(quotes)
            .map(quote -> Pattern.compile(parts.formatted(lineComment, quote), Pattern.DOTALL))
            .toList();
  }

  /** The code's parts, once for each way in which it may be read. */
  Stream<List<Part>> readings(String code) {
    return readings.stream().map(reading -> parts(reading.matcher(code)));
  }

  private static List<Part> parts(Matcher found) {
    List<Part> parts = new ArrayList<>();
    while (found.find()) {
      parts.add(new Part(kind(found), found.start(), found.group()));
    }
    return parts;
  }

  private static Kind kind(Matcher found) {
    if (found.start("line") >= 0) {
      return Kind.LINE_COMMENT;
    }
    if (found.start("block") >= 0) {
      return Kind.BLOCK_COMMENT;
    }
    return found.start("quoted") >= 0 ? Kind.QUOTED : Kind.OTHER;
  }
}
