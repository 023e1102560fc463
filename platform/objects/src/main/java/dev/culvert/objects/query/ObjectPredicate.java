package dev.culvert.objects.query;

import java.util.List;

/**
 * A condition on an object's properties. As in SQL and CEL, a test of a property without a value is
 * neither true nor false, and nor is its negation; only {@link Has} always tells. An object matches
 * if the whole is true.
 *
 * <p>A value is one of the Java values that datasets hold, and compares as {@link SqlType} says.
 */
public sealed interface ObjectPredicate {
  /** How a property's value stands to a given one. */
  enum Operator {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL
  }

  /** The property is on the operator's left. */
  record Comparison(String property, Operator operator, Object value) implements ObjectPredicate {}

  /** The property equals one of the values. */
  record In(String property, List<?> values) implements ObjectPredicate {}

  /** The property has a value. */
  record Has(String property) implements ObjectPredicate {}

  /** A string property starts with the text. */
  record Prefix(String property, String text) implements ObjectPredicate {}

  /** A string property has the text in it. */
  record Contains(String property, String text) implements ObjectPredicate {}

  /** True without operands. */
  record And(List<ObjectPredicate> operands) implements ObjectPredicate {}

  /** False without operands. */
  record Or(List<ObjectPredicate> operands) implements ObjectPredicate {}

  /** True if the operand is false. */
  record Not(ObjectPredicate operand) implements ObjectPredicate {}

  /** Matches every object. */
  static ObjectPredicate all() {
    return new And(List.of());
  }
}
