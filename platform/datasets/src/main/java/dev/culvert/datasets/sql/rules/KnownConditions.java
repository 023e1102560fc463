package dev.culvert.datasets.sql.rules;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * What a filter further up asks of a step's rows. With it, {@code FROM a, b WHERE a.k = b.k} is
 * seen for the join that it is.
 *
 * @param conditions that must all be true
 * @param offset the place of the step's first column among those that the conditions refer to
 */
record KnownConditions(List<JsonNode> conditions, int offset) {
  static final KnownConditions NOTHING = new KnownConditions(List.of(), 0);

  /** Two of the step's columns are equal, or both null if {@code nullSafe}. */
  record Equal(int left, int right, boolean nullSafe) {}

  static KnownConditions of(JsonNode conditions) {
    return new KnownConditions(conditions.valueStream().toList(), 0);
  }

  /** The same, for a step whose columns start further on. */
  KnownConditions from(int column) {
    return new KnownConditions(conditions, offset + column);
  }

  boolean isTrue(int column) {
    return conditions.stream()
        .anyMatch(
            condition -> PlanRows.columnOf(condition).equals(OptionalInt.of(offset + column)));
  }

  /** Equalities of a column before {@code middle} with one from there on, up to {@code end}. */
  List<Equal> across(int middle, int end) {
    List<Equal> found = new ArrayList<>();
    for (JsonNode condition : conditions) {
      String type = condition.path("type").asText();
      int a = PlanRows.columnOf(condition.path("left")).orElse(-1) - offset;
      int b = PlanRows.columnOf(condition.path("right")).orElse(-1) - offset;
      int low = Math.min(a, b);
      int high = Math.max(a, b);
      if (isEquality(type) && low >= 0 && low < middle && middle <= high && high < end) {
        found.add(new Equal(low, high, isNullSafe(type)));
      }
    }
    return found;
  }

  static boolean isEquality(String comparison) {
    return comparison.equals("COMPARE_EQUAL") || isNullSafe(comparison);
  }

  static boolean isNullSafe(String comparison) {
    return comparison.equals("COMPARE_NOT_DISTINCT_FROM");
  }
}
