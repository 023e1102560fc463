package dev.culvert.worker.sources.mysql;

import dev.culvert.worker.sources.statements.SqlToken;
import dev.culvert.worker.sources.statements.SqlToken.Kind;
import dev.culvert.worker.sources.statements.SqlTokens;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes a checked MySQL query fit to stand in a FROM clause, with the meaning it has alone. */
final class MysqlSubquery {
  /** Only an outermost SELECT may have these, and none changes its rows. */
  private static final Pattern OUTER_OPTION =
      Pattern.compile(
          "(?i)(/\\*M?!\\d*\\s*)?"
              + "(sql_(no_cache|cache|buffer_result|calc_found_rows)|high_priority)(\\s*\\*/)?");

  /** The last two end an OFFSET. */
  private static final Set<String> LIMITS = Set.of("limit", "fetch", "rows", "row");

  private MysqlSubquery() {}

  /** The text to put between the parentheses. */
  static String of(String sql) {
    List<SqlToken> all = new MysqlLexer(sql).readAll();
    StringBuilder text = new StringBuilder(sql);
    for (SqlToken token : all) {
      if ((token.kind() == Kind.WORD || token.kind() == Kind.HINT)
          && OUTER_OPTION.matcher(token.sql()).matches()) {
        text.replace(token.start(), token.end(), " ".repeat(token.end() - token.start()));
      }
    }
    // The server ignores the order of a subquery that has no limit.
    return text + (endsInOrder(new SqlTokens(sql, all)) ? " LIMIT 18446744073709551615" : "");
  }

  private static boolean endsInOrder(SqlTokens tokens) {
    for (int i = tokens.size() - 1; i >= 0; i--) {
      if (tokens.enclosing(i) == SqlTokens.TOP_LEVEL) {
        SqlToken token = tokens.get(i);
        if (token.isAny(LIMITS)) {
          return false;
        } else if (token.is("order")) {
          return true;
        }
      }
    }
    return false;
  }
}
