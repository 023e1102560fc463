package dev.culvert.worker.sources.statements;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The tokens from {@code start} up to {@code end}, compared by their spelling. */
record SqlExpression(SqlTokens tokens, int start, int end) {
  boolean isEmpty() {
    return start >= end;
  }

  boolean hasName() {
    return IntStream.range(start, end).anyMatch(i -> tokens.get(i).canName());
  }

  /** Its parts between commas, or itself. Parentheses around the whole do not count. */
  List<SqlExpression> items() {
    if (tokens.get(start).is('(') && tokens.after(start) == end) {
      return new SqlExpression(tokens, start + 1, end - 1).items();
    }
    List<SqlExpression> items = new ArrayList<>();
    int from = start;
    for (int i = start; i <= end; i = tokens.next(i)) {
      if (i == end || tokens.get(i).is(',')) {
        items.add(new SqlExpression(tokens, from, i));
        from = i + 1;
      }
    }
    return items;
  }

  /** Without the name that a select list gives it. */
  SqlExpression withoutAlias() {
    SqlToken last = tokens.get(end - 2);
    if (end - start < 2 || !tokens.get(end - 1).canName() || !(last.canName() || last.is(')'))) {
      return this;
    }
    return new SqlExpression(tokens, start, last.is("as") ? end - 2 : end - 1);
  }

  /** What an item of ORDER BY sorts by, if it says DESC. */
  Optional<SqlExpression> descending() {
    return IntStream.iterate(start, i -> i < end, tokens::next)
        .filter(i -> tokens.get(i).is("desc"))
        .mapToObj(i -> new SqlExpression(tokens, start, i))
        .findFirst();
  }

  /** Whether it is {@code t.*}, and the other is a column of {@code t}. */
  boolean isStarOver(SqlExpression column) {
    return end - start == 3
        && tokens.get(end - 1).is('*')
        && column.end - column.start == 3
        && spelling(true).subList(0, 2).equals(column.spelling(true).subList(0, 2));
  }

  /** A table's name before a column counts only if both sides give one. */
  boolean isSameAs(SqlExpression other, boolean sameTables) {
    return (sameTables && isQualified() && other.isQualified())
        ? spelling(true).equals(other.spelling(true))
        : spelling(false).equals(other.spelling(false));
  }

  private boolean isQualified() {
    return IntStream.range(start, end).anyMatch(i -> tokens.get(i).is('.'));
  }

  private List<String> spelling(boolean withTables) {
    return IntStream.range(start, end)
        .filter(i -> withTables || !(tokens.get(i).is('.') || tokens.get(i + 1).is('.')))
        .mapToObj(i -> tokens.get(i).value())
        .toList();
  }
}
