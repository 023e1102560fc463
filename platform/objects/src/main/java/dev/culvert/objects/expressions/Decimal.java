package dev.culvert.objects.expressions;

import dev.cel.common.types.CelType;
import dev.cel.common.types.OpaqueType;
import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** An exact number within an expression. CEL would take a bare BigDecimal for a double. */
record Decimal(BigDecimal number) {
  static final CelType TYPE = OpaqueType.create("decimal");

  private static final int QUOTIENT_PLACES = 18;
  private static final int MAX_DIGITS = 1_000;

  Decimal {
    if (number.precision() > MAX_DIGITS || Math.abs((long) number.scale()) > MAX_DIGITS) {
      throw new ArithmeticException("a decimal has more than " + MAX_DIGITS + " digits");
    }
  }

  /** A double counts as the number that it is written as, so the literal 0.1 is exact. */
  static Decimal of(Object value) {
    if (value instanceof Decimal decimal) {
      return decimal;
    }
    try {
      return new Decimal(
          value instanceof Long whole
              ? BigDecimal.valueOf(whole)
              : new BigDecimal(ValueText.of(value)));
    } catch (NumberFormatException e) {
      throw new ArithmeticException("a value is not a finite number");
    }
  }

  Decimal plus(Decimal other) {
    return new Decimal(number.add(other.number));
  }

  Decimal minus(Decimal other) {
    return new Decimal(number.subtract(other.number));
  }

  Decimal times(Decimal other) {
    return new Decimal(number.multiply(other.number));
  }

  Decimal over(Decimal other) {
    return new Decimal(number.divide(divisor(other), QUOTIENT_PLACES, RoundingMode.HALF_EVEN));
  }

  Decimal remainder(Decimal other) {
    return new Decimal(number.remainder(divisor(other)));
  }

  Decimal round(long places) {
    if (places < -MAX_DIGITS || places > MAX_DIGITS) {
      throw new ArithmeticException("cannot round to " + places + " places");
    }
    return new Decimal(number.setScale((int) places, RoundingMode.HALF_EVEN));
  }

  int compare(Decimal other) {
    return number.compareTo(other.number);
  }

  /** By value, as {@code in} needs it. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Decimal decimal && compare(decimal) == 0;
  }

  @Override
  public int hashCode() {
    return number.stripTrailingZeros().hashCode();
  }

  private static BigDecimal divisor(Decimal decimal) {
    if (decimal.number.signum() == 0) {
      throw new ArithmeticException("division by zero");
    }
    return decimal.number;
  }
}
