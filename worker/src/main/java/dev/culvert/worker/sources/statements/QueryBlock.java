package dev.culvert.worker.sources.statements;

import dev.culvert.worker.sources.statements.SqlToken.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One SELECT with its clauses, from its keyword at {@code start} up to {@code end}. */
public record QueryBlock(SqlTokens tokens, int start, int end) {
  private static final Set<String> SET_OPERATORS = Set.of("union", "intersect", "except");
  private static final Set<String> CLAUSES =
      Set.of("select", "where", "having", "join", "limit", "fetch");
  private static final Set<String> JOIN_KINDS =
      Set.of("left", "right", "full", "inner", "cross", "natural", "outer");

  /** Window functions that see only the rows before their own. */
  private static final Set<String> LOOKING_BACK =
      Set.of("row_number", "rank", "dense_rank", "first_value");

  private static final Set<String> AGGREGATES =
      Set.of(
          "count",
          "count_big",
          "sum",
          "avg",
          "min",
          "max",
          "array_agg",
          "string_agg",
          "group_concat",
          "json_agg",
          "jsonb_agg",
          "json_object_agg",
          "jsonb_object_agg",
          "json_arrayagg",
          "json_objectagg",
          "xmlagg",
          "bool_and",
          "bool_or",
          "every",
          "bit_and",
          "bit_or",
          "bit_xor",
          "stddev",
          "stddev_pop",
          "stddev_samp",
          "stdev",
          "stdevp",
          "std",
          "var",
          "varp",
          "mode",
          "variance",
          "var_pop",
          "var_samp",
          "percentile_cont",
          "percentile_disc",
          "any_value");

  /** The block that the token stands in at its own depth, if SELECT comes before it there. */
  public static Optional<QueryBlock> around(SqlTokens tokens, int index) {
    int start = index;
    while (!tokens.get(start).is("select")) {
      if (isEdge(tokens.get(start))) {
        return Optional.empty();
      }
      start = tokens.before(start);
    }
    int end = index;
    while (!isEdge(tokens.get(end))) {
      end = tokens.next(end);
    }
    return Optional.of(new QueryBlock(tokens, start, end));
  }

  static boolean startsClause(SqlTokens tokens, int index) {
    SqlToken token = tokens.get(index);
    SqlToken next = tokens.get(index + 1);
    return token.isAny(CLAUSES)
        || token.isAny(SET_OPERATORS)
        || (token.isAny(JOIN_KINDS)
            && (next.is("join") || next.is("apply") || next.isAny(JOIN_KINDS)))
        || (token.is("option") && next.is('('))
        || (token.is("offset") && next.kind() == Kind.LITERAL)
        || (token.is("from") && !tokens.get(index - 1).is("distinct"))
        || (token.is("on") && !tokens.get(index - 1).is("distinct"))
        || ((token.is("group") || token.is("order")) && next.is("by"))
        || (token.is("window") && tokens.get(index + 2).is("as"));
  }

  /** The keyword of the clause that a token of this block stands in. */
  SqlToken clauseOf(int index) {
    int i = index;
    while (!startsClause(tokens, i)) {
      i = tokens.before(i);
    }
    return tokens.get(i);
  }

  /** What follows a clause's keyword, and its BY. Empty if the block has no such clause. */
  SqlExpression clause(String keyword) {
    int from = start;
    while (from < end && !(tokens.get(from).is(keyword) && startsClause(tokens, from))) {
      from = tokens.next(from);
    }
    from = Math.min(end, tokens.get(from + 1).is("by") ? from + 2 : from + 1);
    int to = from;
    while (to < end && !startsClause(tokens, to)) {
      to = tokens.next(to);
    }
    return new SqlExpression(tokens, from, to);
  }

  boolean follows(String setOperator) {
    return tokens.get(start - 1).is(setOperator)
        || (tokens.get(start - 1).is("all") && tokens.get(start - 2).is(setOperator));
  }

  /** The arguments of each aggregate that this block computes, after the function's name. */
  List<SqlExpression> aggregates() {
    return own().stream()
        .filter(i -> tokens.get(i).isAny(AGGREGATES) && tokens.get(i + 1).is('('))
        .filter(i -> !tokens.get(tokens.after(i + 1)).is("over"))
        .map(i -> new SqlExpression(tokens, i, tokens.after(i + 1)))
        .toList();
  }

  /**
   * For each window, and for DISTINCT ON, the values by which a lower bound changes no row that it
   * leaves: the partition's and, where rows are taken newest first, the one that they are sorted
   * by.
   */
  List<List<SqlExpression>> partitions() {
    List<List<SqlExpression>> partitions = new ArrayList<>();
    if (tokens.get(start + 1).is("distinct") && tokens.get(start + 2).is("on")) {
      SqlExpression keys = new SqlExpression(tokens, start + 3, tokens.after(start + 3));
      partitions.add(withDescending(keys.items(), clause("order")));
    }
    for (int i : own()) {
      if (tokens.get(i).is("over") && tokens.get(i - 1).is(')')) {
        partitions.add(tokens.get(i + 1).is('(') ? window(i) : List.of());
      }
    }
    return partitions;
  }

  private List<SqlExpression> window(int over) {
    int close = tokens.after(over + 1) - 1;
    int order = over + 2;
    while (order < close && !tokens.get(order).is("order")) {
      order = tokens.next(order);
    }
    List<SqlExpression> keys =
        tokens.get(over + 2).is("partition")
            ? new SqlExpression(tokens, over + 4, order).items()
            : List.of();
    return order < close && tokens.get(tokens.before(over) - 1).isAny(LOOKING_BACK)
        ? withDescending(keys, new SqlExpression(tokens, order + 2, close))
        : keys;
  }

  /** Adds the first value of the order that is no key, if it descends. */
  private static List<SqlExpression> withDescending(List<SqlExpression> keys, SqlExpression order) {
    Optional<SqlExpression> first =
        order.items().stream()
            .filter(item -> keys.stream().noneMatch(key -> key.isSameAs(item, true)))
            .findFirst();
    return Stream.concat(keys.stream(), first.flatMap(SqlExpression::descending).stream()).toList();
  }

  /** Whether it keeps only some of its rows by their place. */
  public boolean isLimited() {
    int top = tokens.get(start + 1).is("distinct") ? start + 2 : start + 1;
    SqlToken count = tokens.get(top + 1);
    boolean hasTop = tokens.get(top).is("top") && (count.kind() == Kind.LITERAL || count.is('('));
    return (hasTop && !(count.value().equals("100") && tokens.get(top + 2).is("percent")))
        || isLimitedAfter(tokens, start);
  }

  /** Whether LIMIT, or the like, follows a token at its own depth. */
  static boolean isLimitedAfter(SqlTokens tokens, int index) {
    for (int i = index; i < tokens.size() && !tokens.get(i).is(')'); i = tokens.next(i)) {
      SqlToken next = tokens.get(i + 1);
      boolean count = next.kind() == Kind.LITERAL || next.kind() == Kind.MARKER || next.is('(');
      if ((tokens.get(i).is("limit") && count)
          || (tokens.get(i).is("offset") && count && !next.value().equals("0"))
          || (tokens.get(i).is("fetch") && (next.is("first") || next.is("next")))) {
        return true;
      }
    }
    return false;
  }

  /** Whether an outer join gives nulls in place of the rows that a token in FROM leaves out. */
  boolean isOptional(int index) {
    int join = index;
    while (join > start && !tokens.get(join).is("join") && !tokens.get(join).is("apply")) {
      join = tokens.before(join);
    }
    boolean inOn = clauseOf(index).is("on");
    if (isJoin(join, "left")
        || isJoin(join, "full")
        || (inOn && isJoin(join, "right"))
        || (tokens.get(join).is("apply") && tokens.get(join - 1).is("outer"))) {
      return true;
    }
    for (int i = index; i < end; i = tokens.next(i)) {
      if (isJoin(i, "right") || isJoin(i, "full")) {
        return true;
      }
    }
    return false;
  }

  private boolean isJoin(int index, String kind) {
    int word = tokens.get(index - 1).is("outer") ? index - 2 : index - 1;
    return tokens.get(index).is("join") && tokens.get(word).is(kind);
  }

  /** Its tokens at any depth, but for those of its subqueries. */
  private List<Integer> own() {
    return IntStream.iterate(start, i -> i < end, i -> opensQuery(i) ? tokens.after(i) : i + 1)
        .boxed()
        .toList();
  }

  private boolean opensQuery(int index) {
    SqlToken first = tokens.get(index + 1);
    return tokens.get(index).is('(') && (first.is("select") || first.is("with"));
  }

  private static boolean isEdge(SqlToken token) {
    return token.kind() == Kind.NOTHING || token.is(')') || token.isAny(SET_OPERATORS);
  }
}
