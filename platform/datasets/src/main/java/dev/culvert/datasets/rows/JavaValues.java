package dev.culvert.datasets.rows;

import static dev.culvert.datasets.rows.ColumnVector.DATE_INFINITY;
import static dev.culvert.datasets.rows.ColumnVector.DATE_NEGATIVE_INFINITY;
import static dev.culvert.datasets.rows.ColumnVector.TIMESTAMP_INFINITY;
import static dev.culvert.datasets.rows.ColumnVector.TIMESTAMP_NEGATIVE_INFINITY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ValueConverter;
import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;

/** Moves the Java values that {@link ValueText} lists in and out of a vector. */
final class JavaValues {
  private static final long MICROS_PER_SECOND = 1_000_000;

  private JavaValues() {}

  static Object get(ColumnVector vector, int row) {
    return switch (vector.column().type().kind()) {
      case BOOLEAN -> vector.bytes()[row] != 0;
      case INTEGER -> vector.getInt(row);
      case LONG -> vector.getLong(row);
      case FLOAT -> Float.intBitsToFloat(vector.getInt(row));
      case DOUBLE -> Double.longBitsToDouble(vector.getLong(row));
      case DECIMAL -> decimal(vector, row);
      case DATE -> date(vector.getInt(row));
      case TIMESTAMP -> dateTime(vector.getLong(row));
      case TIMESTAMPTZ -> instant(vector.getLong(row));
      case STRING -> new String(vector.bytes(), vector.start(row), vector.length(row), UTF_8);
      case BINARY -> Arrays.copyOfRange(vector.bytes(), vector.start(row), vector.start(row + 1));
    };
  }

  static void put(ColumnVector vector, Object value) {
    Column column = vector.column();
    try {
      switch (column.type().kind()) {
        case BOOLEAN -> vector.putBoolean((Boolean) value);
        case INTEGER -> vector.putInt((Integer) value);
        case LONG -> vector.putLong((Long) value);
        case FLOAT -> vector.putFloat((Float) value);
        case DOUBLE -> vector.putDouble((Double) value);
        case DECIMAL ->
            putDecimal(vector, ValueConverter.rescale((BigDecimal) value, column.type()));
        case DATE -> vector.putInt(days((LocalDate) value));
        case TIMESTAMP -> vector.putLong(micros((LocalDateTime) value));
        case TIMESTAMPTZ -> vector.putLong(micros((Instant) value));
        case STRING -> vector.putString((String) value);
        case BINARY -> vector.putBytes((byte[]) value, 0, ((byte[]) value).length);
      }
    } catch (ArithmeticException e) {
      throw new CulvertException(
          ErrorCode.VALUE_NOT_REPRESENTABLE,
          "the column \"" + column.name() + "\" holds a value that does not fit " + column.type(),
          "Keep it with columnTypes {\"" + column.name() + "\": \"string\"}.",
          e);
    }
  }

  private static BigDecimal decimal(ColumnVector vector, int row) {
    long low = vector.getDecimalLow(row);
    long high = vector.getDecimalHigh(row);
    int scale = vector.column().type().scale();
    if (high == low >> 63) {
      return BigDecimal.valueOf(low, scale);
    }
    byte[] bigEndian = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
    return new BigDecimal(new BigInteger(bigEndian), scale);
  }

  private static void putDecimal(ColumnVector vector, BigDecimal value) {
    BigInteger unscaled = value.unscaledValue();
    if (unscaled.bitLength() < Long.SIZE) {
      vector.putDecimal(unscaled.longValue());
    } else {
      vector.putDecimal(unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue());
    }
  }

  private static LocalDate date(int days) {
    if (days == DATE_INFINITY || days == DATE_NEGATIVE_INFINITY) {
      return days > 0 ? LocalDate.MAX : LocalDate.MIN;
    }
    return LocalDate.ofEpochDay(days);
  }

  private static LocalDateTime dateTime(long micros) {
    if (micros == TIMESTAMP_INFINITY || micros == TIMESTAMP_NEGATIVE_INFINITY) {
      return micros > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    int nanos = 1000 * (int) Math.floorMod(micros, MICROS_PER_SECOND);
    return LocalDateTime.ofEpochSecond(Math.floorDiv(micros, MICROS_PER_SECOND), nanos, UTC);
  }

  private static Instant instant(long micros) {
    if (micros == TIMESTAMP_INFINITY || micros == TIMESTAMP_NEGATIVE_INFINITY) {
      return micros > 0 ? Instant.MAX : Instant.MIN;
    }
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private static int days(LocalDate date) {
    if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
      return date.getYear() > 0 ? DATE_INFINITY : DATE_NEGATIVE_INFINITY;
    }
    return (int) finite(date.toEpochDay(), DATE_INFINITY);
  }

  private static long micros(LocalDateTime time) {
    if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
      return time.getYear() > 0 ? TIMESTAMP_INFINITY : TIMESTAMP_NEGATIVE_INFINITY;
    }
    return micros(time.toInstant(UTC));
  }

  private static long micros(Instant time) {
    if (time.equals(Instant.MAX) || time.equals(Instant.MIN)) {
      return time.getEpochSecond() > 0 ? TIMESTAMP_INFINITY : TIMESTAMP_NEGATIVE_INFINITY;
    }
    return micros(time.getEpochSecond(), time.getNano());
  }

  private static long micros(long seconds, int nanos) {
    if (nanos % 1000 != 0) {
      throw new ArithmeticException("finer than a microsecond");
    }
    long whole = Math.multiplyExact(seconds, MICROS_PER_SECOND);
    return finite(Math.addExact(whole, nanos / 1000), TIMESTAMP_INFINITY);
  }

  private static long finite(long value, long infinity) {
    if (value >= infinity || value <= -infinity) {
      throw new ArithmeticException("out of range");
    }
    return value;
  }
}
