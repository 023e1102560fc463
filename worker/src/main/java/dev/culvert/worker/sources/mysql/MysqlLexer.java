package dev.culvert.worker.sources.mysql;

import dev.culvert.worker.sources.statements.Lexer;
import dev.culvert.worker.sources.statements.Refusal;
import dev.culvert.worker.sources.statements.SqlToken;
import dev.culvert.worker.sources.statements.SqlToken.Kind;
import java.util.regex.Pattern;

/** The quoting and comments of MySQL and MariaDB, with backslash escapes on. */
final class MysqlLexer extends Lexer {
  /** The executable comments that tools write, and that cannot change what a SELECT does. */
  private static final Pattern SELECT_OPTION =
      Pattern.compile(
          "(?i)/\\*M?!\\d*+\\s*+(?:sql_(?:no_cache|cache|buffer_result|big_result|small_result)"
              + "|straight_join)\\s*+\\*/");

  /** The server drops final semicolons first, which leaves these dashes a comment. */
  private static final Pattern DASHES_AT_END = Pattern.compile("--[;\\s]*+\\z");

  private static final Pattern SETTING_HINT = Pattern.compile("(?i)set_var|resource_group");
  private static final Pattern PLAIN_QUOTED_NAME = Pattern.compile("`[^`'\"]*+`");

  MysqlLexer(String query) {
    super(query);
  }

  @Override
  protected void read(char first) {
    // Two dashes are two minus signs unless a space or control character follows.
    if (first == '#'
        || (sees("--") && (peek(2) <= ' ' || peek(2) == 0x7F))
        || skip(DASHES_AT_END)) {
      skipWhile(c -> c != '\n');
    } else if (sees("/*")) {
      comment();
    } else if (first == '\'') {
      quoted(Kind.LITERAL, '\'', true);
    } else if (first == '"') {
      // A string, or under ANSI_QUOTES a name. Taking it for a name errs towards refusing.
      quoted(Kind.NAME, '"', true);
    } else if (first == '`') {
      quoted(Kind.NAME, '`', false);
    } else if (skip(NUMBER)) {
      emit(Kind.LITERAL);
    } else if (continuesName(first)) {
      // With a space between them, the dot may be the last character of a variable's name.
      boolean qualified = followsDot() && last().end() == start;
      skipWhile(c -> continuesName(c));
      emit(qualified ? Kind.NAME : Kind.WORD);
    } else if (first == '?') {
      marker();
    } else if (first == '\\' || first == '[' || first == ']') {
      throw refuse(Refusal.STRAY);
    } else if (sees("--")) {
      // Kept apart, lest the space that is sent for a comment or marker turn them into a comment.
      position++;
      tokens.add(new SqlToken(Kind.SYMBOL, start, position, "-", "- "));
    } else {
      symbol();
    }
  }

  private void comment() {
    if (skip(SELECT_OPTION)) {
      emit(Kind.HINT);
      return;
    }
    boolean executable = sees("/*!") || sees("/*M!");
    boolean hint = sees("/*+");
    position += 2;
    skipPast("*/");
    if (executable) {
      throw refuse(Refusal.EXECUTABLE_COMMENT);
    }
    if (hint) {
      if (SETTING_HINT.matcher(text()).find()) {
        throw refuse(Refusal.SETTING);
      }
      // MySQL honours quotes in a hint, where a server without hints sees a plain comment.
      String unquoted = PLAIN_QUOTED_NAME.matcher(text()).replaceAll("");
      if (unquoted.chars().anyMatch(c -> c == '`' || c == '\'' || c == '"')) {
        throw refuse(Refusal.HINT_TEXT);
      }
      emit(Kind.HINT);
    }
  }
}
