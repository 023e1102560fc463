package dev.culvert.worker.streams;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.culvert.store.types.ColumnType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What a field has held, and from that the narrowest column that alters none of it. It only widens,
 * so that a dataset's columns do not come and go with its rows.
 *
 * @param wholeDigits the most digits that a number had before its point
 * @param scale the most after it
 * @param longs whether every number was whole and fits a long
 * @param doubles whether every number reads back from a double as it was written
 */
record FieldType(Held held, int wholeDigits, int scale, boolean longs, boolean doubles) {
  static final FieldType UNKNOWN = new FieldType(Held.NULLS, 0, 0, true, true);

  private static final FieldType TEXT = new FieldType(Held.TEXT, 0, 0, false, false);
  private static final FieldType BOOLEANS = new FieldType(Held.BOOLEANS, 0, 0, false, false);

  /** A longer number is text: no column holds it, and arithmetic on it is slow. */
  private static final int LONGEST_NUMBER = 400;

  /** Text is also what a mixture, an object or an array is kept as. */
  enum Held {
    NULLS,
    BOOLEANS,
    NUMBERS,
    TEXT
  }

  FieldType with(FieldValue value) {
    return switch (value.kind()) {
      case VALUE_NULL -> this;
      case VALUE_TRUE, VALUE_FALSE -> held == Held.NULLS || held == Held.BOOLEANS ? BOOLEANS : TEXT;
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          held == Held.NULLS || held == Held.NUMBERS ? withNumber(value.text()) : TEXT;
      default -> TEXT;
    };
  }

  private FieldType withNumber(String text) {
    BigDecimal number = modest(text);
    if (number == null) {
      return TEXT;
    }
    int whole = number.precision() - number.scale();
    boolean fitsLong =
        number.scale() <= 0 && (whole < 19 || number.toBigInteger().bitLength() < 64);
    return new FieldType(
        Held.NUMBERS,
        Math.max(wholeDigits, whole),
        Math.max(scale, number.scale()),
        longs && fitsLong,
        doubles && fitsDouble(number));
  }

  private static @Nullable BigDecimal modest(String text) {
    try {
      BigDecimal number = text.length() > LONGEST_NUMBER ? null : new BigDecimal(text);
      return number == null || Math.abs((long) number.scale()) > LONGEST_NUMBER ? null : number;
    } catch (NumberFormatException exponentTooLarge) {
      return null;
    }
  }

  private static boolean fitsDouble(BigDecimal number) {
    if (number.precision() <= 15 && Math.abs(number.scale()) < 290) {
      return true;
    }
    double nearest = number.doubleValue();
    return Double.isFinite(nearest)
        && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(number) == 0;
  }

  ColumnType columnType() {
    if (held != Held.NUMBERS) {
      return held == Held.BOOLEANS ? ColumnType.BOOLEAN : ColumnType.STRING;
    } else if (longs) {
      return ColumnType.LONG;
    } else if (wholeDigits + scale <= ColumnType.MAX_PRECISION) {
      return ColumnType.decimal(ColumnType.MAX_PRECISION, scale);
    }
    return doubles ? ColumnType.DOUBLE : ColumnType.STRING;
  }
}
