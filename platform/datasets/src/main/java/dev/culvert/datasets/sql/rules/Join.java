package dev.culvert.datasets.sql.rules;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.datasets.sql.rules.PlanRows.Copy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One join of a plan. It is sound if what becomes of a row depends on no other part of the inputs.
 * Subqueries are joins too: MARK for IN and EXISTS, and SINGLE for a value.
 */
record Join(JsonNode step, PlanRows left, PlanRows right, KnownConditions known) {
  private static final Set<String> KEEP_LEFT =
      Set.of("INNER", "LEFT", "SEMI", "ANTI", "MARK", "SINGLE");

  /** What is equal in the rows that meet. The columns are places in the joined row, or negative. */
  private record Match(Copy left, Copy right, int leftColumn, int rightColumn, boolean nullSafe) {
    /** After "=", neither side is the null of a padded row. */
    boolean holds(Copy side) {
      return nullSafe ? side.isAlways() : side.isKey();
    }
  }

  static String type(JsonNode step) {
    return step.path("join_type").asText("INNER");
  }

  /** Whether the result's first columns are those of a left row, never padded. */
  static boolean keepsLeft(JsonNode step) {
    return KEEP_LEFT.contains(type(step));
  }

  static boolean isInner(JsonNode step) {
    return type(step).equals("INNER") && !step.path("type").asText().equals("LOGICAL_ASOF_JOIN");
  }

  /** What the SQL does here that it must not, if anything. */
  Optional<String> fault(MergeKey key) {
    if (left.split() && right.split()) {
      return isOnKey(key)
          ? Optional.empty()
          : Optional.of(
              key.appends()
                  ? "joins two incremental inputs"
                  : "joins two incremental inputs other than on the key " + key.names());
    }
    boolean sound =
        left.split()
            ? keepsLeft(step)
            : !right.split()
                || isInner(step)
                || (type(step).equals("RIGHT")
                    && !step.path("type").asText().equals("LOGICAL_ASOF_JOIN"));
    return sound
        ? Optional.empty()
        : Optional.of(
            "keeps rows of a snapshot input or of constants, depending on the rows of an incremental input");
  }

  /** {@code number} is this join's alone, from 1. */
  PlanRows shape(int number) {
    boolean split = left.split() || right.split();
    String type = type(step);
    if (type.equals("SEMI") || type.equals("ANTI") || type.equals("MARK")) {
      return new PlanRows(split, left.columns()).plus(type.equals("MARK") ? 1 : 0);
    }
    List<Copy> columns = new ArrayList<>(left.columns());
    columns.addAll(right.columns());
    boolean padsLeft = !keepsLeft(step);
    boolean padsRight = !type.equals("INNER") && !type.equals("RIGHT");
    // A column that was matched with the key holds it too, unless its row can stay without a match.
    for (Match match : matches()) {
      if (!padsLeft && match.holds(match.left()) && match.rightColumn() >= 0) {
        columns.set(match.rightColumn(), new Copy(match.left().part(), 0));
      }
      if (!padsRight && match.holds(match.right()) && match.leftColumn() >= 0) {
        columns.set(match.leftColumn(), new Copy(match.right().part(), 0));
      }
    }
    for (int i = 0; i < columns.size(); i++) {
      if (i < left.width() ? padsLeft : padsRight) {
        columns.set(i, columns.get(i).padded(i < left.width() ? number : -number));
      }
    }
    return new PlanRows(split, columns);
  }

  private boolean isOnKey(MergeKey key) {
    // Whether a failed IN is false or null depends on the rows of other keys.
    boolean onlyMatchesCount = !type(step).equals("MARK") || known.isTrue(left.width());
    long parts =
        matches().stream()
            .filter(match -> match.holds(match.left()) && match.holds(match.right()))
            .filter(match -> match.left().part() == match.right().part())
            .filter(match -> match.nullSafe() || onlyMatchesCount)
            .map(match -> match.left().part())
            .distinct()
            .count();
    return !key.appends() && parts == key.size();
  }

  private List<Match> matches() {
    List<Match> matches = new ArrayList<>();
    for (JsonNode condition : step.path("conditions")) {
      String comparison = condition.path("comparison").asText();
      if (KnownConditions.isEquality(comparison)) {
        JsonNode a = condition.path("left");
        JsonNode b = condition.path("right");
        int rightColumn =
            PlanRows.columnOf(b).stream().map(place -> left.width() + place).findFirst().orElse(-1);
        matches.add(
            new Match(
                left.of(a),
                right.of(b),
                PlanRows.columnOf(a).orElse(-1),
                rightColumn,
                KnownConditions.isNullSafe(comparison)));
      }
    }
    if (isInner(step)) {
      for (KnownConditions.Equal equal : known.across(left.width(), left.width() + right.width())) {
        matches.add(
            new Match(
                left.columns().get(equal.left()),
                right.columns().get(equal.right() - left.width()),
                equal.left(),
                equal.right(),
                equal.nullSafe()));
      }
    }
    return matches;
  }
}
