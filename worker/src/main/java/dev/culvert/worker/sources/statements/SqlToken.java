package dev.culvert.worker.sources.statements;

import java.util.Set;

/**
 * One lexical unit of a query.
 *
 * @param value what rules compare: a word or name unquoted and with ASCII letters in lower case, or
 *     a symbol's character
 * @param sql what the source is sent in its place
 */
public record SqlToken(Kind kind, int start, int end, String value, String sql) {
  public enum Kind {
    /** Unquoted, and so possibly a keyword. */
    WORD,
    /** Quoted, or in a place where no keyword can stand. */
    NAME,
    LITERAL,
    SYMBOL,
    /** A {@code ?} that takes the watermark. */
    MARKER,
    /** A comment that the optimizer reads. It is sent, but is no part of the grammar. */
    HINT,
    /** What lies before the first token and after the last. */
    NOTHING
  }

  public boolean is(String keyword) {
    return kind == Kind.WORD && value.equals(keyword);
  }

  public boolean is(char symbol) {
    return kind == Kind.SYMBOL && value.charAt(0) == symbol;
  }

  public boolean isAny(Set<String> keywords) {
    return kind == Kind.WORD && keywords.contains(value);
  }

  public boolean canName() {
    return kind == Kind.WORD || kind == Kind.NAME;
  }
}
