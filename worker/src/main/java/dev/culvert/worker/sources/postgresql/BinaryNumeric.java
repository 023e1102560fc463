package dev.culvert.worker.sources.postgresql;

import static dev.culvert.worker.sources.postgresql.CopyRows.shortAt;

import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.values.ValueSink;

/**
 * Decodes a binary {@code numeric}: four 16-bit fields (the count of digits, the power of 10,000 of
 * the first, the sign and the scale), then digits in base 10,000 without the zeros at either end.
 */
final class BinaryNumeric {
  private static final int POSITIVE = 0;
  private static final int NEGATIVE = 0x4000;
  private static final int[] POWERS_OF_TEN = {1, 10, 100, 1000, 10_000};

  private BinaryNumeric() {}

  static void decode(byte[] bytes, int at, ValueSink sink) {
    int count = shortAt(bytes, at);
    int weight = shortAt(bytes, at + 2);
    int sign = shortAt(bytes, at + 4);
    if (sign != POSITIVE && sign != NEGATIVE) {
      throw sink.unfit("NaN or an infinity");
    }
    ColumnType type = sink.type();
    int scale = type.scale();
    if (shortAt(bytes, at + 6) > scale) {
      throw sink.tooManyPlaces(shortAt(bytes, at + 6));
    }
    if (count > 0 && wholeDigits(weight, shortAt(bytes, at + 8)) > type.precision() - scale) {
      throw sink.unfit("a number with too many digits");
    }
    // The digits up to the scale: whole ones, and the leading places of one more.
    int whole = weight + 1 + (scale >> 2);
    int places = scale & 3;
    long high = 0;
    long low = 0;
    for (int i = 0; i <= whole; i++) {
      int digit = i < count ? shortAt(bytes, at + 8 + 2 * i) : 0;
      int factor = 10_000;
      if (i == whole) {
        factor = POWERS_OF_TEN[places];
        digit /= POWERS_OF_TEN[4 - places];
      }
      if (high == 0 && low >>> 48 == 0) {
        low = low * factor + digit;
      } else {
        long carry = Math.multiplyHigh(low, factor) + (low < 0 ? factor : 0);
        long product = low * factor;
        low = product + digit;
        high = high * factor + carry + (Long.compareUnsigned(low, product) < 0 ? 1 : 0);
      }
    }
    if (sign == NEGATIVE) {
      sink.putDecimal(low == 0 ? -high : ~high, -low);
    } else {
      sink.putDecimal(high, low);
    }
  }

  private static int wholeDigits(int weight, int first) {
    return 4 * weight + (first < 100 ? (first < 10 ? 1 : 2) : (first < 1000 ? 3 : 4));
  }
}
