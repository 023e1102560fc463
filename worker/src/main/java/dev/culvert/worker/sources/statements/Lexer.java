package dev.culvert.worker.sources.statements;

import com.google.common.base.Ascii;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.worker.sources.statements.SqlToken.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits one query into tokens where its server would. Space and comments yield none. */
public abstract class Lexer {
  protected static final Pattern NUMBER =
      Pattern.compile("(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?");

  protected final String query;
  protected final List<SqlToken> tokens = new ArrayList<>();

  /** Where the token being read begins. */
  protected int start;

  protected int position;

  protected Lexer(String query) {
    this.query = query;
  }

  /** Reads what stands at {@link #position}, which is not ASCII space, and moves past it. */
  protected abstract void read(char first);

  public final List<SqlToken> readAll() {
    // Servers written in C take a NUL for the end of the text, even inside quotes.
    int nul = query.indexOf('\0');
    if (nul >= 0) {
      throw Refusal.STRAY.at(query, nul, nul + 1);
    }
    while (position < query.length()) {
      start = position;
      char first = query.charAt(position);
      if (first == ' ' || (first >= '\t' && first <= '\r')) {
        position++;
      } else {
        read(first);
      }
    }
    return tokens;
  }

  protected final boolean sees(String text) {
    return query.startsWith(text, position);
  }

  /** The character so far ahead, or NUL past the end. */
  protected final char peek(int ahead) {
    return position + ahead < query.length() ? query.charAt(position + ahead) : '\0';
  }

  protected final boolean skip(Pattern pattern) {
    Matcher matcher = pattern.matcher(query).region(position, query.length());
    if (!matcher.lookingAt()) {
      return false;
    }
    position = matcher.end();
    return true;
  }

  protected final void skipWhile(IntPredicate test) {
    while (position < query.length() && test.test(query.charAt(position))) {
      position++;
    }
  }

  protected final void skipPast(String closer) {
    int found = query.indexOf(closer, position);
    if (found < 0) {
      throw unclosed();
    }
    position = found + closer.length();
  }

  protected final void skipNestedComment() {
    int depth = 0;
    do {
      if (position >= query.length()) {
        throw unclosed();
      } else if (sees("/*")) {
        depth++;
        position += 2;
      } else if (sees("*/")) {
        depth--;
        position += 2;
      } else {
        position++;
      }
    } while (depth > 0);
  }

  /**
   * Reads from the opening quote at {@link #position} to {@code closer}, which is doubled to stand
   * for itself. Where a backslash may escape the closer too, that is sent doubled instead: the text
   * then ends in the same place for a driver or server that takes backslashes differently.
   */
  protected final void quoted(Kind kind, char closer, boolean backslashEscapes) {
    position++;
    StringBuilder sql = new StringBuilder(text());
    StringBuilder content = new StringBuilder();
    while (peek(0) != closer || peek(1) == closer) {
      char next = peek(0);
      if (next == '\0') {
        throw unclosed();
      }
      boolean escape = next == closer || (backslashEscapes && next == '\\');
      if (escape) {
        sql.append(peek(1) == closer ? closer : next);
        position++;
      }
      sql.append(peek(0));
      content.append(peek(0));
      position++;
    }
    position++;
    String value = Ascii.toLowerCase(content);
    tokens.add(new SqlToken(kind, start, position, value, sql.append(closer).toString()));
  }

  protected final void emit(Kind kind) {
    tokens.add(new SqlToken(kind, start, position, Ascii.toLowerCase(text()), text()));
  }

  protected final void symbol() {
    position++;
    emit(Kind.SYMBOL);
  }

  /** Reads a {@code ?} in a dialect that has no other use for one. */
  protected final void marker() {
    position++;
    emit(Kind.MARKER);
  }

  protected final String text() {
    return query.substring(start, position);
  }

  protected final boolean followsDot() {
    return !tokens.isEmpty() && last().is('.');
  }

  protected final SqlToken last() {
    return tokens.get(tokens.size() - 1);
  }

  /** Refuses what has been read of the present token, or else its first character. */
  protected final CulvertException refuse(Refusal refusal) {
    return refusal.at(query, start, Math.max(position, query.offsetByCodePoints(start, 1)));
  }

  /** PostgreSQL and MySQL both let a name hold any character outside ASCII. */
  protected static boolean continuesName(int c) {
    return c >= 0x80 || c == '_' || c == '$' || Character.isLetterOrDigit(c);
  }

  private CulvertException unclosed() {
    return Refusal.UNCLOSED.at(query, start, query.length());
  }
}
