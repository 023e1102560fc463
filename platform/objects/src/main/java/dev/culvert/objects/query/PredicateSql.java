package dev.culvert.objects.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.culvert.objects.query.ObjectPredicate.Operator;
import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.values.ValueTokens;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A predicate compiled to a condition on a type's table. A value is bound as its token, and made
 * typed by the SQL that makes the stored ones so.
 */
public final class PredicateSql {
  private final TypeLayout layout;
  private final List<String> arguments = new ArrayList<>();
  private final Set<PropertySql> indexable = new LinkedHashSet<>();
  private final String condition;
  private boolean keyOrdered = true;

  /** Refuses a property that the type lacks, and a value that is not of its property's type. */
  public PredicateSql(TypeLayout layout, ObjectPredicate predicate) {
    this.layout = layout;
    condition = compile(predicate);
  }

  /** Has a {@code ?} for each of the {@link #arguments}. */
  public String condition() {
    return condition;
  }

  public List<String> arguments() {
    return arguments;
  }

  /** The properties on which an index may narrow the search. */
  public Set<PropertySql> indexable() {
    return indexable;
  }

  /** Whether those indexes give the matches in the order of their keys, as they do for equality. */
  public boolean isKeyOrdered() {
    return keyOrdered;
  }

  private String compile(ObjectPredicate predicate) {
    if (predicate instanceof ObjectPredicate.And and) {
      return combine(and.operands(), " AND ", "true");
    } else if (predicate instanceof ObjectPredicate.Comparison comparison) {
      keyOrdered &= comparison.operator() == Operator.EQUAL;
      return compare(property(comparison.property()), comparison.operator(), comparison.value());
    }
    keyOrdered = false;
    if (predicate instanceof ObjectPredicate.Or or) {
      return combine(or.operands(), " OR ", "false");
    } else if (predicate instanceof ObjectPredicate.Not not) {
      return "(NOT " + compile(not.operand()) + ")";
    } else if (predicate instanceof ObjectPredicate.Has has) {
      return "(" + indexed(property(has.property())) + " IS NOT NULL)";
    } else if (predicate instanceof ObjectPredicate.In in) {
      return in(property(in.property()), in.values());
    } else if (predicate instanceof ObjectPredicate.Prefix prefix) {
      return prefix(property(prefix.property()), prefix.text());
    }
    ObjectPredicate.Contains contains = (ObjectPredicate.Contains) predicate;
    return "(" + position(property(contains.property()), contains.text()) + " > 0)";
  }

  private String combine(List<ObjectPredicate> operands, String connective, String ofNone) {
    return operands.isEmpty()
        ? ofNone
        : operands.stream().map(this::compile).collect(joining(connective, "(", ")"));
  }

  private String compare(PropertySql property, Operator operator, Object value) {
    if (operator == Operator.NOT_EQUAL) {
      return "(" + property.value() + " <> " + bind(property, value) + ")";
    }
    if (fitsIndex(value)) {
      return "(%s %s %s)".formatted(indexed(property), symbol(operator), bind(property, value));
    }
    Operator ofStarts =
        switch (operator) {
          case LESS -> Operator.LESS_OR_EQUAL;
          case GREATER -> Operator.GREATER_OR_EQUAL;
          default -> operator;
        };
    return "(%s %s %s AND %s %s %s)"
        .formatted(
            indexed(property),
            symbol(ofStarts),
            SqlType.cut(bind(property, value)),
            property.value(),
            symbol(operator),
            bind(property, value));
  }

  private String in(PropertySql property, List<?> values) {
    if (values.isEmpty()) {
      return "(" + property.value() + " IS NULL AND NULL)";
    }
    if (!values.stream().allMatch(PredicateSql::fitsIndex)) {
      return values.stream()
          .map(value -> compare(property, Operator.EQUAL, value))
          .collect(joining(" OR ", "(", ")"));
    }
    return values.stream()
        .map(value -> bind(property, value))
        .collect(joining(", ", "(" + indexed(property) + " IN (", "))"));
  }

  /** No UTF-8 has the byte ff, so the texts with a prefix are a range. */
  private String prefix(PropertySql property, String text) {
    return "(%s BETWEEN %s AND %s%s)"
        .formatted(
            indexed(property),
            SqlType.cut(bind(property, text)),
            SqlType.cut(bind(property, text) + " || decode('ff', 'hex')"),
            fitsIndex(text) ? "" : " AND " + position(property, text) + " = 1");
  }

  private String position(PropertySql property, String text) {
    return "position(" + bind(property, text) + " IN " + property.value() + ")";
  }

  private PropertySql property(String name) {
    return new PropertySql(layout.require(name));
  }

  private String indexed(PropertySql property) {
    indexable.add(property);
    return property.indexed();
  }

  private String bind(PropertySql property, Object value) {
    if (!property.type().accepts(value)) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "the %s property \"%s\" cannot be compared with %s"
              .formatted(property.slot().type(), property.slot().name(), ValueTokens.shown(value)),
          "Give a value of the property's type.");
    }
    arguments.add(ValueTokens.of(value));
    return property.type().value("CAST(? AS text)");
  }

  /** Then the start that an index holds compares with the value as the whole would. */
  private static boolean fitsIndex(Object value) {
    Object bytes = value instanceof String text ? text.getBytes(UTF_8) : value;
    return !(bytes instanceof byte[] all) || all.length < SqlType.INDEXED_BYTES;
  }

  private static String symbol(Operator operator) {
    return switch (operator) {
      case EQUAL -> "=";
      case NOT_EQUAL -> "<>";
      case LESS -> "<";
      case LESS_OR_EQUAL -> "<=";
      case GREATER -> ">";
      case GREATER_OR_EQUAL -> ">=";
    };
  }
}
