package dev.culvert.objects.expressions;

import static java.time.ZoneOffset.UTC;

import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.CelByteString;
import dev.culvert.objects.values.PropertyType;
import dev.culvert.store.types.ColumnType.Kind;
import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Properties' types and values as CEL has them. Dates and wall-clock times count as UTC there. */
final class CelValues {
  private CelValues() {}

  static CelType type(Kind kind) {
    return switch (kind) {
      case BOOLEAN -> SimpleType.BOOL;
      case INTEGER, LONG -> SimpleType.INT;
      case DECIMAL -> Decimal.TYPE;
      case FLOAT, DOUBLE -> SimpleType.DOUBLE;
      case DATE, TIMESTAMP, TIMESTAMPTZ -> SimpleType.TIMESTAMP;
      case BINARY -> SimpleType.BYTES;
      case STRING -> SimpleType.STRING;
    };
  }

  /** The types of expression that can give a property of this kind its value. */
  static List<CelType> accepted(Kind kind) {
    return switch (kind) {
      case INTEGER, LONG, DECIMAL -> List.of(SimpleType.INT, Decimal.TYPE);
      case FLOAT, DOUBLE -> List.of(SimpleType.INT, Decimal.TYPE, SimpleType.DOUBLE);
      default -> List.of(type(kind));
    };
  }

  static Object toCel(Object value) {
    if (value instanceof Integer whole) {
      return whole.longValue();
    } else if (value instanceof Float) {
      return Double.valueOf(ValueText.of(value));
    } else if (value instanceof BigDecimal number) {
      return new Decimal(number);
    } else if (value instanceof byte[] bytes) {
      return CelByteString.of(bytes);
    } else if (value.equals(LocalDate.MAX) || value.equals(LocalDateTime.MAX)) {
      return Instant.MAX;
    } else if (value.equals(LocalDate.MIN) || value.equals(LocalDateTime.MIN)) {
      return Instant.MIN;
    } else if (value instanceof LocalDate date) {
      return date.atStartOfDay().toInstant(UTC);
    } else if (value instanceof LocalDateTime time) {
      return time.toInstant(UTC);
    }
    return value;
  }

  /** Null if the type has no such value. Only a float or a double is rounded. */
  static @Nullable Object fromCel(PropertyType type, Object result) {
    Object value = plain(result);
    if (value instanceof Number number && type.kind() == Kind.DOUBLE) {
      return number.doubleValue();
    } else if (value instanceof Number number && type.kind() == Kind.FLOAT) {
      return number.floatValue();
    } else if (value instanceof Instant time) {
      boolean infinite = time.equals(Instant.MAX) || time.equals(Instant.MIN);
      String text = infinite ? ValueText.of(time) : time.toString();
      return type.convert(type.kind() == Kind.TIMESTAMPTZ ? text : text.replace("Z", ""));
    }
    return type.convert(value);
  }

  static Object plain(Object result) {
    if (result instanceof Decimal decimal) {
      return decimal.number();
    }
    return result instanceof CelByteString bytes ? bytes.toByteArray() : result;
  }
}
