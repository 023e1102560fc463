package dev.culvert.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;

import dev.culvert.store.types.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Values of each type, at its extremes and at random, and their order in Java. */
final class SampleValues {
  private static final List<String> PIECES =
      List.of(
          "\0", "\1", "\b", "\t", "\n", "\036", "\037", " ", "\"", "\\", "\\u0000", "\\134", "/",
          "%", "_", "'", "?", "0", "A", "Z", "a", "b", "\177", "é", "汉", "\uffff", "😀");
  private static final List<LocalDate> DATES =
      Stream.of(
              "-999999999-01-02",
              "-10000-12-31",
              "-4714-11-23",
              "-0001-01-01",
              "-0001-12-31",
              "0000-02-29",
              "0001-01-01",
              "2026-03-01",
              "9999-12-31",
              "+10000-01-01",
              "+294277-01-01",
              "+5874898-01-01",
              "+999999999-12-30")
          .map(LocalDate::parse)
          .toList();

  private SampleValues() {}

  static List<?> extremes(Kind kind) {
    return switch (kind) {
      case BOOLEAN -> List.of(true, false);
      case INTEGER -> List.of(Integer.MIN_VALUE, -1, 0, 9, 10, Integer.MAX_VALUE);
      case LONG -> List.of(Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE - 1, Long.MAX_VALUE);
      case DECIMAL ->
          Stream.of(
                  "0",
                  "0.00",
                  "1.5",
                  "1.50",
                  "-1.5",
                  "10",
                  "1e-1000",
                  "9".repeat(1000),
                  "-" + "9".repeat(999) + "." + "9".repeat(999))
              .map(BigDecimal::new)
              .toList();
      case FLOAT ->
          List.of(
              Float.NaN,
              Float.NEGATIVE_INFINITY,
              Float.POSITIVE_INFINITY,
              -0f,
              0f,
              0.1f,
              Float.MIN_VALUE,
              Float.MAX_VALUE,
              -Float.MAX_VALUE);
      case DOUBLE ->
          List.of(
              Double.NaN,
              Double.NEGATIVE_INFINITY,
              Double.POSITIVE_INFINITY,
              -0d,
              0d,
              0.1,
              Math.nextUp(0.1),
              Double.MIN_VALUE,
              -Double.MIN_VALUE,
              Double.MAX_VALUE);
      case DATE -> Stream.concat(DATES.stream(), Stream.of(LocalDate.MIN, LocalDate.MAX)).toList();
      case TIMESTAMP ->
          Stream.concat(times(), Stream.of(LocalDateTime.MIN, LocalDateTime.MAX)).toList();
      case TIMESTAMPTZ ->
          Stream.concat(
                  times().map(time -> time.toInstant(UTC)), Stream.of(Instant.MIN, Instant.MAX))
              .toList();
      case STRING ->
          Stream.concat(
                  Stream.concat(PIECES.stream(), longTexts()),
                  Stream.of(
                      "",
                      "null",
                      "NaN",
                      "\\x41",
                      "1e999",
                      new BigInteger(30_000, new Random(1)).toString(),
                      "2026-99-99",
                      "AB==CD"))
              .toList();
      case BINARY ->
          Stream.concat(
                  Stream.of(new byte[0], new byte[] {0}, new byte[] {0, 0}, new byte[] {-1}),
                  longTexts().map(text -> text.getBytes(UTF_8)))
              .toList();
    };
  }

  /** Text and bytes often share all of the start that an index holds. */
  static Object random(Kind kind, Random random) {
    return switch (kind) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt() >> random.nextInt(32);
      case LONG -> random.nextLong() >> random.nextInt(64);
      case DECIMAL ->
          new BigDecimal(
              BigInteger.valueOf(random.nextLong() >> random.nextInt(64)), random.nextInt(30));
      case FLOAT -> Float.intBitsToFloat(random.nextInt());
      case DOUBLE -> Double.longBitsToDouble(random.nextLong());
      case DATE -> time(random).toLocalDate();
      case TIMESTAMP -> time(random);
      case TIMESTAMPTZ -> time(random).toInstant(UTC);
      case STRING -> text(random);
      case BINARY -> text(random).getBytes(UTF_8);
    };
  }

  @SuppressWarnings("unchecked")
  static int compare(Object left, Object right) {
    if (left instanceof String text) {
      return compare(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8));
    } else if (left instanceof byte[] bytes) {
      return Arrays.compareUnsigned(bytes, (byte[]) right);
    } else if (left instanceof Double || left instanceof Float) {
      // Adding zero makes -0.0 the same as 0.0.
      return Double.compare(
          ((Number) left).doubleValue() + 0d, ((Number) right).doubleValue() + 0d);
    }
    return ((Comparable<Object>) left).compareTo(right);
  }

  /** Around the length that an index holds. */
  private static Stream<String> longTexts() {
    return Stream.of("", "x", "xa", "xb").map(end -> "x".repeat(191) + end);
  }

  private static Stream<LocalDateTime> times() {
    return DATES.stream()
        .flatMap(date -> Stream.of(date.atStartOfDay(), date.atTime(23, 59, 59, 999_999_000)));
  }

  private static LocalDateTime time(Random random) {
    return LocalDateTime.ofEpochSecond(
        random.nextLong() >> (10 + random.nextInt(40)), 1000 * random.nextInt(3), UTC);
  }

  private static String text(Random random) {
    StringBuilder text = new StringBuilder(random.nextBoolean() ? "" : "x".repeat(190));
    random.ints(random.nextInt(5), 0, PIECES.size()).mapToObj(PIECES::get).forEach(text::append);
    return text.toString();
  }
}
