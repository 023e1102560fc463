package dev.culvert.objects.values;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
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

  @JsonValue
  @Override
  public String toString() {
    return column == null ? "decimal" : column.toString();
  }
}
