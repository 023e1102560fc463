package dev.culvert.objects.query;

import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.values.ValueTokens;
import java.util.Locale;

/**
 * A property as typed SQL expressions over its type's table. Typed columns would make every write
 * pay for them, and a row of PostgreSQL's has no room for as many as a type has properties.
 */
public record PropertySql(TypeLayout.Slot slot) {
  /** The exact value, to sum, group and join by, in the snapshot that the slot was read in. */
  public String value() {
    return type().value(token());
  }

  /**
   * What an index on the property holds. It is the value, or the start of long text or bytes, so
   * {@code ORDER BY indexed, value} is the values' order.
   */
  public String indexed() {
    return type().indexed(token());
  }

  /** Differs whenever {@link #indexed} does. */
  public String indexSuffix() {
    return type().name().toLowerCase(Locale.ROOT) + "_" + slot.index();
  }

  SqlType type() {
    return SqlType.of(slot.type());
  }

  private String token() {
    return ValueTokens.sql("shown", slot.index());
  }
}
