package dev.culvert.objects.values;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import dev.culvert.store.types.ValueConverter;
import org.jspecify.annotations.Nullable;

/**
 * The type of a property: a dataset's type, or a {@code decimal} of any precision.
 *
 * @param column null for a decimal that keeps the scale of each value it is given
 */
public record PropertyType(@Nullable ColumnType column) {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static PropertyType parse(String text) {
    return new PropertyType(
        text.strip().equalsIgnoreCase("decimal") ? null : ColumnType.parse(text));
  }

  public Kind kind() {
    return column == null ? Kind.DECIMAL : column.kind();
  }

  /** The value as this type holds it, or null if the type has no such value. */
  public @Nullable Object convert(Object value) {
    return column == null
        ? ValueConverter.toDecimal(value).orElse(null)
        : ValueConverter.convert(value, column).orElse(null);
  }

  /** The token of the converted value, or null if the type has no such value. */
  public @Nullable String token(Object value) {
    Object converted = convert(value);
    return converted == null ? null : ValueTokens.of(converted);
  }

  /** Ends a message that the value does not fit, if that is because it has several meanings. */
  public String whyNot(Object value) {
    return ValueConverter.ambiguity(value, kind()).map(what -> ": it is " + what).orElse("");
  }

  /** How a value of the type is written, for a hint. */
  public String example() {
    return switch (kind()) {
      case STRING -> "any text";
      case BOOLEAN -> "true or false";
      case INTEGER, LONG -> "a whole number within its range";
      case DECIMAL, FLOAT, DOUBLE -> "a number such as 12.5, with no more digits than it holds";
      case DATE -> "a date such as 2026-03-01";
      case TIMESTAMP -> "a time without an offset, such as 2026-03-01T08:15:00";
      case TIMESTAMPTZ -> "a time with an offset, such as 2026-03-01T08:15:00Z";
      case BINARY -> "base64";
    };
  }

  @JsonValue
  @Override
  public String toString() {
    return column == null ? "decimal" : column.toString();
  }
}
