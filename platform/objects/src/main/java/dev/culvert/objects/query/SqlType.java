package dev.culvert.objects.query;

import dev.culvert.objects.values.PropertyType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;

/**
 * How PostgreSQL has the values of some property types, all of them exactly. The methods take SQL
 * for a stored token.
 */
enum SqlType {
  /** False is less than true. */
  BOOLEAN(Boolean.class),
  BIGINT(Long.class, Integer.class),
  /** Keeps each value's scale, which is no part of a comparison. */
  NUMERIC(BigDecimal.class, Long.class, Integer.class),
  /**
   * NaN equals itself and is the greatest value, and the two zeros are equal. A float is the double
   * that its shortest text spells, as in CEL.
   */
  DOUBLE(Double.class, Float.class),
  /**
   * Text whose bytes sort as the times do, and which starts with the year, the month and the day:
   * 2026-03-01T08:15:00. Dates and wall-clock times count as UTC, as in CEL.
   */
  TIME(LocalDate.class, LocalDateTime.class, Instant.class),
  /** A bytea of the text's UTF-8, which no collation reorders. */
  TEXT(String.class),
  BYTES(byte[].class);

  /** An index holds this much of text or bytes, since an entry's size is limited. */
  static final int INDEXED_BYTES = 192;

  /** Longer than any decimal's token, and short enough for an index entry. */
  private static final int DECIMAL_CHARACTERS = 4_000;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Class<?>> javaTypes;

  SqlType(Class<?>... javaTypes) {
    this.javaTypes = List.of(javaTypes);
  }

  static SqlType of(PropertyType type) {
    return switch (type.kind()) {
      case BOOLEAN -> BOOLEAN;
      case INTEGER, LONG -> BIGINT;
      case DECIMAL -> NUMERIC;
      case FLOAT, DOUBLE -> DOUBLE;
      case DATE, TIMESTAMP, TIMESTAMPTZ -> TIME;
      case STRING -> TEXT;
      case BINARY -> BYTES;
    };
  }

  boolean accepts(Object value) {
    return javaTypes.contains(value.getClass());
  }

  /** The value, or NULL for none. It may fail on a token of another type. */
  String value(String token) {
    String unquoted = "btrim(nullif(" + token + ", ''), '\"')";
    return switch (this) {
      case BOOLEAN -> "CASE " + token + " WHEN 'true' THEN true WHEN 'false' THEN false END";
      case BIGINT -> "CAST(nullif(" + token + ", '') AS bigint)";
      case NUMERIC -> "CAST(" + unquoted + " AS numeric)";
      case DOUBLE -> "CAST(" + unquoted + " AS double precision)";
      case TIME -> "object_time(" + token + ")";
      case TEXT -> "object_text(" + token + ")";
      case BYTES -> "decode(" + unquoted + ", 'base64')";
    };
  }

  /**
   * What an index holds: the value, cut to {@link #INDEXED_BYTES}. It fails on no token of any
   * type, or an index would fail the sync that gives its property another.
   */
  String indexed(String token) {
    return switch (this) {
      case BOOLEAN -> value(token);
      case BIGINT -> ifMatches(token, "-?[0-9]+");
      case NUMERIC ->
          "CASE WHEN octet_length(%s) < %s THEN %s END"
              .formatted(token, DECIMAL_CHARACTERS, ifMatches(token, "\"-?[0-9]+([.][0-9]+)?\""));
      case DOUBLE -> ifMatches(token, "-?[0-9][-0-9.E]*|\"NaN\"|\"-?Infinity\"");
      case TIME, TEXT -> cut(value(token));
      case BYTES ->
          ifMatches(
              "left(" + token + ", " + (1 + INDEXED_BYTES / 3 * 4) + ")",
              "\"([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?\"?");
    };
  }

  static String cut(String value) {
    return "substr(" + value + ", 1, " + INDEXED_BYTES + ")";
  }

  private String ifMatches(String token, String pattern) {
    return "CASE WHEN %s ~ '^(%s)$' THEN %s END".formatted(token, pattern, value(token));
  }
}
