package dev.culvert.worker.sources.sqlserver;

import dev.culvert.worker.sources.statements.Lexer;
import dev.culvert.worker.sources.statements.Refusal;
import dev.culvert.worker.sources.statements.SqlToken.Kind;
import java.util.regex.Pattern;

/**
 * Transact-SQL's quoting and comments. Where it is not documented how the server splits a text, the
 * text is refused: nothing stands behind this check.
 */
final class SqlServerLexer extends Lexer {
  private static final Pattern BINARY = Pattern.compile("0[xX]\\p{XDigit}*+");
  private static final Pattern LIMIT_ESCAPE = Pattern.compile("(?i)\\{\\s*+limit\\s");
  private static final String SYMBOLS = "()+-*/%&|^~!<>=,.;:{}$";

  SqlServerLexer(String query) {
    super(query);
  }

  @Override
  protected void read(char first) {
    if (sees("--")) {
      skipWhile(c -> c != '\n' && c != '\r');
    } else if (sees("/*")) {
      skipNestedComment();
    } else if (first == '\'') {
      quoted(Kind.LITERAL, '\'');
    } else if (first == '"') {
      quoted(Kind.NAME, '"');
    } else if (first == '[') {
      quoted(Kind.NAME, ']');
    } else if (skip(BINARY) || skip(NUMBER)) {
      number();
    } else if (Character.isLetter(first) || first == '_' || first == '@' || first == '#') {
      skipWhile(SqlServerLexer::continuesWord);
      emit(Kind.WORD);
    } else if (first == '?') {
      marker();
    } else if (Character.isSpaceChar(first)) {
      position++;
    } else if (SYMBOLS.indexOf(first) >= 0) {
      symbol();
    } else {
      throw refuse(Refusal.STRAY);
    }
  }

  /** The driver's search for this escape cannot be turned off, and knows nothing of brackets. */
  private void quoted(Kind kind, char closer) {
    quoted(kind, closer, false);
    if (LIMIT_ESCAPE.matcher(text()).find()) {
      throw refuse(Refusal.DRIVER_ESCAPE);
    }
  }

  /** The server reads {@code 1eDELETE} as the number {@code 1e} and a new statement. */
  private void number() {
    if (continuesWord(peek(0))) {
      skipWhile(SqlServerLexer::continuesWord);
      throw refuse(Refusal.RUN_TOGETHER);
    }
    emit(Kind.LITERAL);
  }

  private static boolean continuesWord(int c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '@' || c == '#' || c == '$';
  }
}
