package dev.culvert.datasets.sql.rules;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * What is known of the rows that a step of a plan gives.
 *
 * @param split whether they come from inputs that are read in parts. If so, each row stems from one
 *     part alone: one key, or under {@code append} one input row. If not, they are always the same.
 * @param columns what each column has to do with the key of its row's part
 */
record PlanRows(boolean split, List<Copy> columns) {

  /**
   * That a column holds a part of the key, unchanged.
   *
   * @param part the place in the key, or negative if the column holds something else
   * @param gap 0 if it always does. Otherwise it is null in rows that an outer join padded, and two
   *     columns whose gaps add up to 0 come from the two sides of a full join.
   */
  record Copy(int part, int gap) {
    static final Copy NONE = new Copy(-1, 0);

    /** Has no opposite, as joins are numbered from 1. */
    static final int ANY_GAP = Integer.MAX_VALUE;

    boolean isKey() {
      return part >= 0;
    }

    boolean isAlways() {
      return isKey() && gap == 0;
    }

    Copy padded(int by) {
      return isKey() ? new Copy(part, gap == 0 ? by : ANY_GAP) : this;
    }
  }

  static PlanRows fixed(int width) {
    return new PlanRows(false, Collections.nCopies(width, Copy.NONE));
  }

  int width() {
    return columns.size();
  }

  PlanRows with(List<Copy> others) {
    return new PlanRows(split, others);
  }

  /** With so many more columns that are not the key. */
  PlanRows plus(int more) {
    return with(Stream.concat(columns.stream(), fixed(more).columns().stream()).toList());
  }

  List<Copy> ofEach(JsonNode expressions) {
    return expressions.valueStream().map(this::of).toList();
  }

  /** What an expression over these columns holds. */
  Copy of(JsonNode expression) {
    // Under a collation, different keys compare as one.
    if (!expression.at("/return_type/type_info/collation").asText().isEmpty()) {
      return Copy.NONE;
    }
    OptionalInt column = columnOf(expression);
    if (column.isPresent()) {
      return columns.get(column.getAsInt());
    }
    if (isWidening(expression)) {
      return of(expression.path("child"));
    }
    return expression.path("type").asText().equals("OPERATOR_COALESCE")
        ? coalesce(ofEach(expression.path("children")))
        : Copy.NONE;
  }

  /** The column that an expression is, if need be as a wider integer. */
  static OptionalInt columnOf(JsonNode expression) {
    if (expression.path("type").asText().equals("BOUND_REF")) {
      return OptionalInt.of(expression.path("index").asInt());
    }
    return isWidening(expression) ? columnOf(expression.path("child")) : OptionalInt.empty();
  }

  private static boolean isWidening(JsonNode expression) {
    String from = expression.at("/child/return_type/id").asText();
    String to = expression.at("/return_type/id").asText();
    return expression.path("type").asText().equals("OPERATOR_CAST")
        && from.equals("INTEGER")
        && to.equals("BIGINT");
  }

  private static Copy coalesce(List<Copy> copies) {
    Copy first = copies.get(0);
    if (!first.isKey() || copies.stream().anyMatch(copy -> copy.part() != first.part())) {
      return Copy.NONE;
    }
    boolean always =
        copies.stream().anyMatch(copy -> copies.contains(new Copy(copy.part(), -copy.gap())));
    return new Copy(first.part(), always ? 0 : Copy.ANY_GAP);
  }
}
