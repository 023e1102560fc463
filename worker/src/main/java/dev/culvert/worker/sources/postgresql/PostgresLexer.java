package dev.culvert.worker.sources.postgresql;

import com.google.common.base.Ascii;
import dev.culvert.worker.sources.statements.Lexer;
import dev.culvert.worker.sources.statements.Refusal;
import dev.culvert.worker.sources.statements.SqlToken;
import dev.culvert.worker.sources.statements.SqlToken.Kind;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL's quoting and comments, with {@code standard_conforming_strings} on, in UTF8. */
final class PostgresLexer extends Lexer {
  private static final Pattern DOLLAR_QUOTE =
      Pattern.compile("\\$(?:[A-Za-z_\\P{ASCII}][\\w\\P{ASCII}]*+)?\\$");
  private static final Pattern UESCAPE = Pattern.compile("(?i)\\s*+uescape\\s*+'[^']'(?!')");
  private static final Pattern CODE_POINT = Pattern.compile("\\p{XDigit}{4}|\\+\\p{XDigit}{6}");

  private final boolean markers;
  private int tokensAtEscapeString = -1;
  private int tokensAtUnicodeName = -1;

  PostgresLexer(String query, boolean markers) {
    super(query);
    this.markers = markers;
  }

  @Override
  protected void read(char first) {
    if (sees("--")) {
      skipWhile(c -> c != '\n' && c != '\r');
    } else if (sees("/*")) {
      comment();
    } else if (first == '\'') {
      // A string on the next line continues the one before it, under that one's rules.
      string(tokensAtEscapeString == tokens.size());
    } else if (sees("e'") || sees("E'")) {
      position++;
      string(true);
    } else if (sees("u&\"") || sees("U&\"")) {
      unicodeName();
    } else if (first == '"') {
      quoted(Kind.NAME, '"', false);
    } else if (first == '$') {
      dollarQuoted();
    } else if (skip(NUMBER)) {
      emit(Kind.LITERAL);
    } else if (continuesName(first)) {
      word();
    } else if (first == '?' && markers) {
      questionMark();
    } else if (first == '{' || first == '}') {
      throw refuse(Refusal.DRIVER_ESCAPE);
    } else {
      symbol();
    }
  }

  private void comment() {
    skipNestedComment();
    // pg_hint_plan reads these.
    if (text().startsWith("/*+") && text().lastIndexOf("/*") == 0) {
      emit(Kind.HINT);
    }
  }

  private void string(boolean backslashEscapes) {
    quoted(Kind.LITERAL, '\'', backslashEscapes);
    if (backslashEscapes) {
      tokensAtEscapeString = tokens.size();
    }
  }

  private void dollarQuoted() {
    if (!skip(DOLLAR_QUOTE)) {
      position++;
      skipWhile(Character::isDigit);
      throw refuse(Refusal.PARAMETER);
    }
    skipPast(text());
    emit(Kind.LITERAL);
  }

  private void word() {
    skipWhile(c -> continuesName(c));
    if (tokensAtUnicodeName == tokens.size() && Ascii.equalsIgnoreCase(text(), "uescape")) {
      throw refuse(Refusal.UNICODE_ESCAPE);
    }
    // Even a reserved word is a plain label after a dot or AS.
    emit(followsDot() || (!tokens.isEmpty() && last().is("as")) ? Kind.NAME : Kind.WORD);
  }

  private void questionMark() {
    if (sees("??")) {
      position += 2;
      tokens.add(new SqlToken(Kind.SYMBOL, start, position, "?", "?"));
    } else {
      marker();
    }
  }

  /** Decodes {@code U&"d\0061ta"}, so that no function hides behind its spelling. */
  private void unicodeName() {
    position += 2;
    quoted(Kind.NAME, '"', false);
    tokens.remove(tokens.size() - 1);
    String spelling = query.substring(start + 3, position - 1);
    char escape = skip(UESCAPE) ? query.charAt(position - 2) : '\\';
    StringBuilder name = new StringBuilder();
    Matcher digits = CODE_POINT.matcher(spelling);
    int i = 0;
    while (i < spelling.length()) {
      char next = spelling.charAt(i++);
      if (next != escape) {
        name.append(next);
      } else if (i < spelling.length() && spelling.charAt(i) == escape) {
        name.append(spelling.charAt(i++));
      } else if (digits.region(i, spelling.length()).lookingAt()
          && Character.isValidCodePoint(Integer.parseInt(digits.group(), 16))) {
        name.appendCodePoint(Integer.parseInt(digits.group(), 16));
        i = digits.end();
      } else {
        throw refuse(Refusal.UNICODE_ESCAPE);
      }
    }
    tokens.add(new SqlToken(Kind.NAME, start, position, Ascii.toLowerCase(name), text()));
    tokensAtUnicodeName = tokens.size();
  }
}
