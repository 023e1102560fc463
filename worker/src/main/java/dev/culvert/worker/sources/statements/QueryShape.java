package dev.culvert.worker.sources.statements;

import java.util.Set;

/**
 * Checks the places where a statement can begin: the start, each body of a WITH clause, and what
 * follows that clause. Elsewhere words such as {@code update} are free to be names.
 */
final class QueryShape {
  private static final Set<String> OUTER = Set.of("select");
  private static final Set<String> INNER = Set.of("select", "values", "table");

  private final SqlTokens tokens;

  private QueryShape(SqlTokens tokens) {
    this.tokens = tokens;
  }

  /** Returns the index at which the query begins, after its WITH clause if it has one. */
  static int check(SqlTokens tokens) {
    QueryShape shape = new QueryShape(tokens);
    int main = tokens.get(0).is("with") ? shape.afterWith(0) : 0;
    shape.requireQuery(main, OUTER);
    for (int i = 1; i < tokens.size(); i++) {
      if (shape.opensInnerWith(i)) {
        shape.requireQuery(shape.afterWith(i), INNER);
      }
    }
    return main;
  }

  private boolean opensInnerWith(int index) {
    return tokens.get(index).is("with") && tokens.get(index - 1).is('(');
  }

  private void requireQuery(int start, Set<String> keywords) {
    int i = start;
    while (tokens.get(i).is('(')) {
      i++;
    }
    if (!tokens.get(i).isAny(keywords) && !opensInnerWith(i)) {
      throw tokens.refuse(Refusal.NOT_SELECT, i);
    }
  }

  private int afterWith(int with) {
    boolean recursive = tokens.get(with + 1).is("recursive") && tokens.get(with + 2).canName();
    int i = afterDefinition(recursive && !tokens.get(with + 2).is("as") ? with + 2 : with + 1);
    while (tokens.get(i).is(',')) {
      i = afterDefinition(i + 1);
    }
    return i;
  }

  /** Passes {@code name [(columns)] AS [[NOT] MATERIALIZED] (query) [SEARCH ...] [CYCLE ...]}. */
  private int afterDefinition(int name) {
    expect(tokens.get(name).canName(), name);
    int i = tokens.get(name + 1).is('(') ? tokens.after(name + 1) : name + 1;
    if (tokens.get(name).is("xmlnamespaces") && !tokens.get(i).is("as")) {
      return i;
    }
    expect(tokens.get(i).is("as"), i);
    i = afterOptional(afterOptional(i + 1, "not"), "materialized");
    expect(tokens.get(i).is('('), i);
    requireQuery(i, INNER);
    return afterCycle(afterSearch(tokens.after(i)));
  }

  /** Passes {@code SEARCH DEPTH FIRST BY columns SET column}. */
  private int afterSearch(int start) {
    if (!tokens.get(start).is("search")) {
      return start;
    }
    int set = afterNames(start + 4);
    expect(tokens.get(set).is("set"), set);
    return set + 2;
  }

  /** Passes {@code CYCLE columns SET ... USING column}, or MariaDB's {@code ... RESTRICT}. */
  private int afterCycle(int start) {
    if (!tokens.get(start).is("cycle")) {
      return start;
    }
    int i = afterNames(start + 1);
    if (tokens.get(i).is("restrict")) {
      return i + 1;
    }
    expect(tokens.get(i).is("set"), i);
    while (!tokens.get(i).is("using")) {
      expect(i < tokens.size() && !tokens.get(i).is(')'), i);
      i = tokens.get(i).is('(') ? tokens.after(i) : i + 1;
    }
    return i + 2;
  }

  private int afterNames(int first) {
    int i = first + 1;
    while (tokens.get(i).is(',')) {
      i += 2;
    }
    return i;
  }

  private int afterOptional(int index, String word) {
    return tokens.get(index).canName() && tokens.get(index).value().equals(word)
        ? index + 1
        : index;
  }

  private void expect(boolean found, int index) {
    if (!found) {
      throw tokens.refuse(Refusal.MALFORMED_WITH, index);
    }
  }
}
