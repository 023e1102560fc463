package dev.culvert.store.connectivity;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import java.math.BigDecimal;

/** The numbers of an import's definition. */
final class PlainNumbers {
  private static final int MOST_DIGITS = 40;

  private PlainNumbers() {}

  /** A number is stored without its exponent, and must be short enough to be read again so. */
  static BigDecimal plain(String text) {
    BigDecimal number = new BigDecimal(text).stripTrailingZeros();
    if (number.scale() > MOST_DIGITS || number.precision() - number.scale() > MOST_DIGITS) {
      throw invalidDefinition(
          text + " has more than " + MOST_DIGITS + " digits on one side of its point",
          "Give a number that a column can hold.");
    }
    return new BigDecimal(number.toPlainString());
  }
}
