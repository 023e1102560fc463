package dev.culvert.worker.sources.statements;

import dev.culvert.worker.sources.statements.SqlToken.Kind;
import java.util.Optional;
import java.util.Set;

/**
 * One term of a WHERE, ON or HAVING clause, such as {@code updated_at > ?}: the tokens from {@code
 * start} up to {@code end}, with its operator at {@code operator}.
 */
record SqlComparison(SqlTokens tokens, int start, int operator, int end) {
  private static final Set<String> BOUNDS =
      Set.of("and", "or", "xor", "when", "then", "else", "end");

  /** The term around a token, among those at its own depth, if that term compares something. */
  static Optional<SqlComparison> around(SqlTokens tokens, int index) {
    int start = index;
    while (!isBound(tokens, tokens.before(start))) {
      start = tokens.before(start);
    }
    int operator = -1;
    int end = start;
    for (; !isBound(tokens, end); end = tokens.next(end)) {
      if (operator < 0 && isOperator(tokens.get(end))) {
        operator = end;
      }
    }
    return operator < 0
        ? Optional.empty()
        : Optional.of(new SqlComparison(tokens, start, operator, end));
  }

  /** The side that the token is not on. */
  SqlExpression operandFacing(int index) {
    int from = index < operator ? afterOperator() : start;
    int to = index < operator ? end : operator;
    while (from < to && tokens.get(from).is("not")) {
      from++;
    }
    return new SqlExpression(tokens, from, tokens.get(to - 1).is("not") ? to - 1 : to);
  }

  /** Whether NOT stands in it an odd number of times. */
  boolean isNegated() {
    boolean negated = false;
    for (int i = start; i < end; i = tokens.next(i)) {
      negated ^= tokens.get(i).is("not") && !tokens.get(i - 1).is("is");
    }
    return negated;
  }

  /** Whether it is {@code a > ?} or the like; empty unless the marker is plainly a bound. */
  Optional<Boolean> isLowerBound(int marker) {
    SqlToken sign = tokens.get(operator);
    if (!operandFacing(marker).hasName()) {
      return Optional.empty();
    } else if (sign.is("between")) {
      return marker == operator + 1 || tokens.get(marker - 1).is("and")
          ? Optional.of(marker == operator + 1)
          : Optional.empty();
    }
    boolean ordered = sign.is('<') ? !isNotEquals() : sign.is('>');
    boolean leadsItsSide = marker == start || marker == afterOperator();
    return ordered && leadsItsSide
        ? Optional.of(sign.is('>') == (marker > operator))
        : Optional.empty();
  }

  private boolean isNotEquals() {
    return tokens.get(operator + 1).is('>');
  }

  private int afterOperator() {
    int after = operator + 1;
    return tokens.get(after).is('=') || tokens.get(after).is('>') ? after + 1 : after;
  }

  private static boolean isOperator(SqlToken token) {
    return token.is('<') || token.is('>') || token.is('=') || token.is("between") || token.is("in");
  }

  private static boolean isBound(SqlTokens tokens, int index) {
    SqlToken token = tokens.get(index);
    if (token.is("and")) {
      return !endsBetween(tokens, index);
    }
    return token.kind() == Kind.NOTHING
        || token.is(')')
        || token.is(',')
        || token.isAny(BOUNDS)
        || QueryBlock.startsClause(tokens, index);
  }

  private static boolean endsBetween(SqlTokens tokens, int and) {
    int i = tokens.before(and);
    while (!tokens.get(i).is("between") && !tokens.get(i).is("and") && !isBound(tokens, i)) {
      i = tokens.before(i);
    }
    return tokens.get(i).is("between");
  }
}
