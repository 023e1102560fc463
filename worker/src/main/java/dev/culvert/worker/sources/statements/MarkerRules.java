package dev.culvert.worker.sources.statements;

import dev.culvert.store.errors.CulvertException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where an APPEND query may have its {@code ?}. A later watermark may only leave rows out. If it
 * also changed the rows that are left, as it does below a sum, they would replace the right ones.
 *
 * <p>A marker is followed outwards through each SELECT that reads its rows. What a view or a
 * function does is out of sight, and is left to the import's check of itself.
 */
final class MarkerRules {
  private final SqlTokens tokens;
  private final int marker;
  private final Set<Integer> references = new HashSet<>();

  /**
   * How the marker bears on the rows at some place.
   *
   * @param operand what it is compared with, once that is known
   * @param negated whether it is under an odd number of NOTs
   * @param lowerBound whether it is one, if that shows
   * @param inner whether the operand is of a subquery, which has its own names for tables
   */
  private record Effect(
      @Nullable SqlExpression operand,
      boolean negated,
      Optional<Boolean> lowerBound,
      boolean inner) {
    Effect negate(boolean does) {
      return new Effect(operand, negated ^ does, lowerBound, inner);
    }

    Effect on(@Nullable SqlExpression other, boolean isInner) {
      return new Effect(other, negated, lowerBound, isInner);
    }
  }

  private MarkerRules(SqlTokens tokens, int marker) {
    this.tokens = tokens;
    this.marker = marker;
  }

  static void check(SqlTokens tokens, int marker) {
    Optional<Boolean> lowerBound =
        SqlComparison.around(tokens, marker).flatMap(term -> term.isLowerBound(marker));
    new MarkerRules(tokens, marker).follow(marker, new Effect(null, false, lowerBound, false));
  }

  private void follow(int from, Effect start) {
    Effect effect = start;
    for (int i = from; i != SqlTokens.TOP_LEVEL; i = tokens.enclosing(i)) {
      if (definesTable(i)) {
        followReferences(i, effect);
        return;
      }
      effect = compared(i, effect);
      Optional<QueryBlock> block = QueryBlock.around(tokens, i);
      if (block.isPresent()) {
        effect = leave(block.get(), i, effect);
      } else if (QueryBlock.isLimitedAfter(tokens, i) && !isInCondition(i)) {
        throw limited();
      } else {
        effect = effect.negate(tokens.get(i - 1).is("except"));
      }
    }
    if (effect.lowerBound().isPresent() && effect.lowerBound().get() == effect.negated()) {
      throw refuse(
          "leaves out the rows after the watermark",
          "Compare with > or >=, outside NOT and EXCEPT. A build needs no upper bound.");
    }
  }

  /** Of a subquery in a condition, only the value that is looked up in it matters outside. */
  private Effect compared(int index, Effect effect) {
    Optional<SqlComparison> term = SqlComparison.around(tokens, index);
    if (tokens.get(index - 1).is("exists")) {
      return effect.on(null, false).negate(tokens.get(index - 2).is("not"));
    } else if (term.isEmpty()) {
      return effect.negate(tokens.get(index - 1).is("not"));
    }
    return effect.on(term.get().operandFacing(index), false).negate(term.get().isNegated());
  }

  private Effect leave(QueryBlock block, int index, Effect effect) {
    SqlToken clause = block.clauseOf(index);
    boolean parameter = clause.is("select") && block.clause("from").isEmpty();
    if (!isInCondition(index) && !(parameter && tokens.enclosing(index) != SqlTokens.TOP_LEVEL)) {
      checkRows(block, index, effect);
    }
    return effect.on(effect.operand(), true).negate(block.follows("except"));
  }

  private void checkRows(QueryBlock block, int index, Effect effect) {
    SqlToken clause = block.clauseOf(index);
    boolean inFrom = clause.is("from") || clause.is("join") || clause.is("on");
    if (block.isLimited()) {
      throw limited();
    } else if (!inFrom && !clause.is("where") && !clause.is("having")) {
      throw refuse(
          "is outside WHERE and HAVING, so a row's values would depend on the watermark",
          "Use it only to choose rows, as in WHERE updated_at > ?");
    } else if (inFrom && block.isOptional(index)) {
      throw refuse(
          "is on the optional side of an outer join, whose older rows would turn into nulls",
          "Join all rows, and choose in WHERE: a.updated_at > ? OR b.updated_at > ?");
    }
    // EXISTS may well look up the group's key. If it does not, the import's check finds out.
    if (effect.operand() == null && isExists(index)) {
      return;
    }
    if (!clause.is("having") && !keepsGroupsWhole(block, effect)) {
      throw refuse(
          "leaves rows out before GROUP BY or an aggregate, so a total would be of recent rows only",
          "Choose whole groups: HAVING max(updated_at) > ?, or WHERE id IN (SELECT id FROM line"
              + " WHERE updated_at > ?). Or import the rows, and sum them in a transform.");
    }
    if (!block.partitions().stream().allMatch(keys -> isAmong(keys, effect))) {
      throw refuse(
          "leaves rows out before a window function or DISTINCT ON, which would see recent rows only",
          "Compute that in a subquery, and put WHERE updated_at > ? outside it.");
    }
  }

  /**
   * A column that is selected beside aggregates is one of the group's, even if GROUP BY omits it.
   */
  private boolean keepsGroupsWhole(QueryBlock block, Effect effect) {
    List<SqlExpression> selected =
        block.clause("select").items().stream().map(SqlExpression::withoutAlias).toList();
    boolean grouped = !block.clause("group").isEmpty();
    return block.aggregates().stream().allMatch(call -> grouped && isGreatest(call, effect))
        || (grouped && isAmong(block.clause("group").items(), effect))
        || (grouped && isAmong(selected, effect));
  }

  private boolean isGreatest(SqlExpression call, Effect effect) {
    return tokens.get(call.start()).is("max")
        && isAmong(new SqlExpression(tokens, call.start() + 1, call.end()).items(), effect);
  }

  private static boolean isAmong(List<SqlExpression> keys, Effect effect) {
    SqlExpression operand = effect.operand();
    return operand != null
        && operand.items().stream()
            .allMatch(
                part ->
                    keys.stream()
                        .anyMatch(
                            key ->
                                key.isSameAs(part, !effect.inner())
                                    || (!effect.inner() && key.isStarOver(part))));
  }

  private boolean isExists(int index) {
    return tokens.get(index - 1).is("exists")
        || (tokens.get(index).is('(')
            && IntStream.range(index, Math.min(marker, tokens.after(index)))
                .anyMatch(i -> tokens.get(i).is("exists")));
  }

  /** Whether the token is in a subquery that an outer one only asks which rows to take. */
  private boolean isInCondition(int index) {
    for (int i = tokens.enclosing(index); i != SqlTokens.TOP_LEVEL; i = tokens.enclosing(i)) {
      int place = i;
      Optional<SqlToken> clause = QueryBlock.around(tokens, i).map(block -> block.clauseOf(place));
      if (clause.filter(word -> word.is("where") || word.is("having")).isPresent()) {
        return true;
      }
    }
    return false;
  }

  /** Whether the token opens the body of a common table expression. */
  private boolean definesTable(int index) {
    SqlToken before = tokens.get(index - 1);
    return tokens.get(index).is('(')
        && (before.is("as") || before.is("materialized"))
        && QueryBlock.around(tokens, index).isEmpty();
  }

  private void followReferences(int body, Effect effect) {
    int name = body;
    while (!tokens.get(name).is("as")) {
      name--;
    }
    name = tokens.before(name);
    SqlToken table = tokens.get(tokens.get(name).is('(') ? name - 1 : name);
    for (int i = tokens.after(body); i < tokens.size(); i++) {
      if (tokens.get(i).canName()
          && tokens.get(i).value().equals(table.value())
          && namesTable(i)
          && references.add(i)) {
        follow(i, effect);
      }
    }
  }

  private boolean namesTable(int index) {
    SqlToken before = tokens.get(index - 1);
    return (before.is("from") || before.is("join") || before.is(','))
        && QueryBlock.around(tokens, index)
            .map(block -> block.clauseOf(index))
            .filter(clause -> clause.is("from") || clause.is("join"))
            .isPresent();
  }

  private CulvertException limited() {
    return refuse(
        "is under LIMIT, TOP or FETCH, so each build would take other rows",
        "Remove the limit. To bound a build, set maxRows.");
  }

  private CulvertException refuse(String reason, String hint) {
    return CulvertException.invalidDefinition(
        "The ? at %s %s".formatted(tokens.place(marker), reason), hint);
  }
}
