package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.worker.sources.statements.ForbiddenFunctions.family;

import dev.culvert.worker.sources.statements.ForbiddenFunctions;
import dev.culvert.worker.sources.statements.Lexer;
import dev.culvert.worker.sources.statements.Refusal;
import dev.culvert.worker.sources.statements.SqlToken;
import dev.culvert.worker.sources.statements.SqlToken.Kind;
import dev.culvert.worker.sources.statements.SqlTokens;
import dev.culvert.worker.sources.statements.Syntax;
import java.util.Set;

/**
 * Transact-SQL starts a new statement wherever a word can start one, with no semicolon, and no
 * transaction is read-only. So each such word is refused wherever it stands. Nearly all are
 * reserved, which means that a column of that name needs brackets anyway.
 */
final class SqlServerSyntax implements Syntax {
  static final Syntax INSTANCE = new SqlServerSyntax();

  private static final Set<String> STATEMENT_WORDS =
      words(
          """
          add alter backup begin break bulk checkpoint close commit continue create database dbcc
          deallocate declare delete deny drop exec execute goto grant if insert kill lineno open
          print raiserror readtext reconfigure restore return revert revoke rollback save set
          setuser shutdown tran transaction trigger truncate update updatetext waitfor while
          writetext
          """);
  private static final Set<String> REMOTE_WORDS = words("opendatasource openquery openrowset");
  private static final Set<String> LOCK_HINTS =
      words(
          """
          holdlock paglock readcommittedlock repeatableread rowlock serializable tablock tablockx
          updlock xlock
          """);
  private static final Set<String> SET_OPERATORS = words("union except intersect");
  private static final Set<String> MERGE_HINTS = words("join union");
  private static final Set<String> ROWS = words("row rows");
  private static final Set<String> SERVER_ESCAPES = words("d t ts guid fn oj escape");
  private static final Set<String> BEFORE_OPERAND =
      words("select distinct from join apply on where and or not by having case when then else");
  private static final Set<String> AFTER_ALIAS =
      words("from where on join inner left right full cross outer group order union with");

  private static final ForbiddenFunctions ACTIONS =
      new ForbiddenFunctions(
          family(
              Refusal.FILE,
              """
              fn_get_audit_file* fn_xe_*_read_file fn_trace_gettable fn_dump_dblog* fn_full_dblog
              fn_msxe_read_event_stream dm_os_file_exists dm_os_enumerate_filesystem
              """),
          family(Refusal.REMOTE, "ai_generate_embeddings"));

  private SqlServerSyntax() {}

  @Override
  public Lexer lexer(String query, boolean markers) {
    return new SqlServerLexer(query);
  }

  @Override
  public void check(SqlTokens tokens, int main) {
    int openCases = 0;
    for (int i = 0; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      if (token.is("case")) {
        openCases++;
      } else if (token.is("end")) {
        openCases--;
      }
      tokens.forbid(Refusal.INTO, i, "into");
      tokens.forbid(Refusal.LOCK, i, "for", "update");
      tokens.forbid(Refusal.SEQUENCE, i, "next", "value", "for");
      tokens.forbid(Refusal.STATEMENT_WORD, i, "get", "conversation");
      tokens.forbid(Refusal.STATEMENT_WORD, i, "move", "conversation");
      tokens.forbid(Refusal.STATEMENT_WORD, i, "send", "on", "conversation");
      tokens.forbid(Refusal.STATEMENT_WORD, i, "rename", "object");
      ACTIONS.forbidCall(tokens, i);
      if (openCases < 0 || startsOtherStatement(tokens, i)) {
        throw tokens.refuse(Refusal.STATEMENT_WORD, i);
      } else if (i != main && startsAnotherSelect(tokens, i)) {
        throw tokens.refuse(Refusal.SECOND_STATEMENT, i);
      } else if (token.isAny(REMOTE_WORDS)) {
        throw tokens.refuse(Refusal.REMOTE, i);
      } else if (isLockHint(tokens, i)) {
        throw tokens.refuse(Refusal.LOCK_HINT, i);
      } else if (token.is('{') && !tokens.get(i + 1).isAny(SERVER_ESCAPES)) {
        throw tokens.refuse(Refusal.DRIVER_ESCAPE, i);
      }
    }
  }

  private static boolean startsOtherStatement(SqlTokens tokens, int i) {
    SqlToken before = tokens.get(i - 1);
    SqlToken token = tokens.get(i);
    SqlToken after = tokens.get(i + 1);
    if (token.kind() != Kind.WORD) {
      return false;
    }
    return switch (token.value()) {
      case "merge" -> !after.isAny(MERGE_HINTS);
      case "use" -> !tokens.get(tokens.enclosing(i) - 1).is("option");
      // Without a semicolon, ROWS may be an alias; a cursor's FETCH never has a number.
      case "fetch" -> !before.isAny(ROWS) || tokens.get(i + 2).is("from") || !isFirstOrNext(after);
      case "receive" ->
          tokens.enclosing(i) == SqlTokens.TOP_LEVEL
              && canEndStatement(before)
              && (after.is('*') || after.is('(') || (after.canName() && !after.isAny(AFTER_ALIAS)));
      default -> STATEMENT_WORDS.contains(token.value());
    };
  }

  private static boolean isFirstOrNext(SqlToken token) {
    return token.is("first") || token.is("next");
  }

  private static boolean canEndStatement(SqlToken token) {
    return token.kind() == Kind.SYMBOL
        ? token.is(')') || token.is('*') || token.is('}') || token.is('$') || token.is(':')
        : !token.isAny(BEFORE_OPERAND);
  }

  private static boolean startsAnotherSelect(SqlTokens tokens, int i) {
    int operator = tokens.get(i - 1).is("all") ? i - 2 : i - 1;
    return tokens.get(i).is("select")
        && tokens.enclosing(i) == SqlTokens.TOP_LEVEL
        && !tokens.get(operator).isAny(SET_OPERATORS);
  }

  /** WITH is optional before a hint, so any parenthesis but a subquery's may hold one. */
  private static boolean isLockHint(SqlTokens tokens, int i) {
    SqlToken token = tokens.get(i);
    int open = tokens.enclosing(i);
    return token.is("holdlock")
        || (token.canName()
            && LOCK_HINTS.contains(token.value().strip())
            && open != SqlTokens.TOP_LEVEL
            && !tokens.get(open + 1).is("select")
            && !tokens.get(i - 1).is('.'));
  }

  private static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+"));
  }
}
