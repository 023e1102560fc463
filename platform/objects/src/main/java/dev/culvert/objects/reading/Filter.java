package dev.culvert.objects.reading;

import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.values.ValueTokens;
import dev.culvert.store.types.ColumnType;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The condition that a property has one value.
 *
 * @param token null for no value
 */
record Filter(TypeLayout.Slot slot, @Nullable String token) {
  /** An index holds this much of a value, since an entry's size is limited. */
  private static final int INDEXED_CHARACTERS = 100;

  /** Takes the {@link #arguments}. */
  String condition() {
    return indexed()
        + " = left(?, "
        + INDEXED_CHARACTERS
        + ")"
        + (isShort() ? "" : " AND " + value() + " = ?");
  }

  List<String> arguments() {
    return isShort() ? List.of(wanted()) : List.of(wanted(), wanted());
  }

  /** The expression that an index for this filter holds. */
  String indexed() {
    return "left(" + value() + ", " + INDEXED_CHARACTERS + ")";
  }

  /** Differs whenever {@link #indexed} does. */
  String indexSuffix() {
    return (isDecimal() ? "number_" : "value_") + slot.index();
  }

  private boolean isShort() {
    return wanted().length() < INDEXED_CHARACTERS;
  }

  private boolean isDecimal() {
    return slot.type().kind() == ColumnType.Kind.DECIMAL;
  }

  /** A decimal is compared without its quotes and the zeros that end its fraction. */
  private String value() {
    String stored =
        "split_part(shown, chr(%s), %s)".formatted((int) ValueTokens.SEPARATOR, slot.index() + 1);
    return isDecimal()
        ? """
          CASE WHEN strpos(%1$s, '.') > 0 THEN rtrim(rtrim(btrim(%1$s, '"'), '0'), '.')
               ELSE btrim(%1$s, '"') END"""
            .formatted(stored)
        : stored;
  }

  private String wanted() {
    if (token == null) {
      return "";
    }
    return isDecimal()
        ? new BigDecimal(ValueTokens.text(token)).stripTrailingZeros().toPlainString()
        : token;
  }
}
