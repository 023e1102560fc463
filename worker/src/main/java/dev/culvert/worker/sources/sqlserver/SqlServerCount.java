package dev.culvert.worker.sources.sqlserver;

import dev.culvert.worker.sources.statements.QueryBlock;
import dev.culvert.worker.sources.statements.Select;
import dev.culvert.worker.sources.statements.SqlToken;
import dev.culvert.worker.sources.statements.SqlTokens;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts a query's rows, though a subquery can have no WITH, no OPTION and no ORDER BY of its own.
 */
final class SqlServerCount {
  private SqlServerCount() {}

  static String of(String sql) {
    Select select = Select.withoutMarkers(SqlServerSyntax.INSTANCE, sql);
    SqlTokens statement = select.statement();
    int main = select.main();
    int end = main;
    int option = statement.size();
    boolean limited = QueryBlock.around(statement, main).filter(QueryBlock::isLimited).isPresent();
    for (int i = main; i < statement.size(); i = statement.next(i)) {
      if (statement.get(i).is("option") && statement.get(i + 1).is('(')) {
        option = i;
      }
      boolean ordering = statement.get(i).is("order") && statement.get(i + 1).is("by");
      end = end == i && i < option && (limited || !ordering) ? statement.next(i) : end;
    }
    Map<SqlToken, String> changed = new HashMap<>();
    for (int i = end; i < option; i++) {
      changed.put(statement.get(i), "");
    }
    SqlToken first = statement.get(main);
    changed.put(first, "SELECT COUNT_BIG(*) AS n FROM (" + first.sql());
    changed.put(statement.get(end - 1), statement.get(end - 1).sql() + ") AS counted ");
    return select.replacing(changed);
  }
}
