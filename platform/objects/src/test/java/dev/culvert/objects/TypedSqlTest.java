package dev.culvert.objects;

import static dev.culvert.objects.Shop.DATABASE;
import static java.util.Comparator.comparing;
import static java.util.Comparator.nullsLast;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.objects.query.ObjectPredicate;
import dev.culvert.objects.query.ObjectPredicate.And;
import dev.culvert.objects.query.ObjectPredicate.Comparison;
import dev.culvert.objects.query.ObjectPredicate.Contains;
import dev.culvert.objects.query.ObjectPredicate.Has;
import dev.culvert.objects.query.ObjectPredicate.In;
import dev.culvert.objects.query.ObjectPredicate.Not;
import dev.culvert.objects.query.ObjectPredicate.Operator;
import dev.culvert.objects.query.ObjectPredicate.Or;
import dev.culvert.objects.query.ObjectPredicate.Prefix;
import dev.culvert.objects.query.PropertySql;
import dev.culvert.objects.reading.ObjectReader;
import dev.culvert.objects.types.TypeLayout;
import dev.culvert.store.types.ColumnType.Kind;
import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds PostgreSQL against Java, on objects that have a property of each type. */
class TypedSqlTest {
  private static final int OBJECTS = 100;
  private static final List<Kind> KINDS = List.of(Kind.values());
  private static final Shop SHOP = new Shop();

  /** By the object's key, null for no value. */
  private static final Map<Kind, List<Object>> VALUES = new EnumMap<>(Kind.class);

  private final Random random = new Random(7);

  /** In this order, "and" is the least of its operands and "or" the greatest. */
  private enum Truth {
    FALSE,
    UNKNOWN,
    TRUE
  }

  @BeforeAll
  static void sync() {
    Random random = new Random(14);
    for (Kind kind : KINDS) {
      List<Object> values = new ArrayList<>(SampleValues.extremes(kind));
      while (values.size() < OBJECTS) {
        values.add(values.size() % 8 == 0 ? null : SampleValues.random(kind, random));
      }
      Collections.shuffle(values, random);
      VALUES.put(kind, values);
    }
    List<Object> rows = new ArrayList<>();
    for (int key = 0; key < OBJECTS; key++) {
      rows.add(key);
      for (List<Object> values : VALUES.values()) {
        rows.add(values.get(key) == null ? null : ValueText.of(values.get(key)));
      }
    }
    List<String> names = KINDS.stream().map(TypedSqlTest::name).toList();
    SHOP.dataset("all", Stream.concat(Stream.of("k"), names.stream()).toArray(String[]::new))
        .commit(rows.toArray());
    SHOP.define(
        """
        properties: {k: {type: integer}%s}
        datasources: [{type: dataset, dataset: all, propertyMapping: {k: k%s}}]
        """
            .formatted(
                names.stream().map(", %1$s: {type: %1$s}"::formatted).collect(joining()),
                names.stream().map(", %1$s: %1$s"::formatted).collect(joining())));
  }

  @ParameterizedTest
  @EnumSource
  void valuesSortAndJoinAsInJava(Kind kind) {
    List<Object> values = VALUES.get(kind);
    List<Integer> sorted =
        keys().sorted(comparing(values::get, nullsLast(SampleValues::compare))).toList();
    PropertySql sql = sql(kind);
    String key = new PropertySql(layout().primaryKey()).value();

    for (String order : List.of(sql.value(), sql.indexed() + ", " + sql.value())) {
      assertThat(select("SELECT " + key + " FROM %s ORDER BY " + order + ", id"))
          .map(Integer::valueOf)
          .isEqualTo(sorted);
    }
    List<Object> present = values.stream().filter(Objects::nonNull).toList();
    long pairs =
        present.stream()
            .flatMap(a -> present.stream().filter(b -> SampleValues.compare(a, b) == 0))
            .count();
    assertThat(
            select(
                "WITH o AS (SELECT "
                    + sql.value()
                    + " AS v FROM %s) SELECT count(*) FROM o JOIN o p USING (v)"))
        .containsExactly(Long.toString(pairs));
  }

  @ParameterizedTest
  @EnumSource
  void everyComparisonWithAnExtremeIsJavas(Kind kind) {
    for (Object value : SampleValues.extremes(kind)) {
      for (Operator operator : Operator.values()) {
        assertMatchesAsInJava(new Comparison(name(kind), operator, value));
      }
    }
  }

  @Test
  void anyPredicateMatchesAsInJava() {
    for (int i = 0; i < 600; i++) {
      assertMatchesAsInJava(predicate(i % 4));
    }
  }

  @Test
  void decimalsKeepTheirScaleAndSumExactly() {
    List<Object> values = VALUES.get(Kind.DECIMAL);
    String value = sql(Kind.DECIMAL).value();
    BigDecimal sum =
        values.stream()
            .filter(Objects::nonNull)
            .map(BigDecimal.class::cast)
            .reduce(BigDecimal.ZERO, BigDecimal::add);

    assertThat(select("SELECT " + value + " FROM %s ORDER BY id"))
        .isEqualTo(values.stream().map(each -> each == null ? null : ValueText.of(each)).toList());
    assertThat(select("SELECT sum(" + value + ") FROM %s")).containsExactly(sum.toPlainString());
  }

  @Test
  void aDateIsItsMidnight() {
    for (Object date : SampleValues.extremes(Kind.DATE)) {
      Object time =
          date.equals(LocalDate.MAX) ? LocalDateTime.MAX : ((LocalDate) date).atStartOfDay();
      assertThat(matches(new Comparison("timestamp", Operator.EQUAL, date)))
          .isNotEmpty()
          .isEqualTo(matches(new Comparison("timestamp", Operator.EQUAL, time)));
    }
  }

  /** The index is there still when a sync gives its property another type. */
  @ParameterizedTest
  @EnumSource
  void anIndexTakesTheValuesOfEveryOtherType(Kind kind) {
    TypeLayout.Slot indexed = sql(kind).slot();
    String table = SHOP.state().objectTable();
    for (TypeLayout.Slot other : layout().properties()) {
      PropertySql sql =
          new PropertySql(new TypeLayout.Slot(other.index(), "p", indexed.property()));
      DATABASE.useTransaction(
          handle -> {
            handle.execute("CREATE INDEX tried ON " + table + " ((" + sql.indexed() + "), id)");
            assertThat(select("SELECT reltuples FROM pg_class WHERE relname = 'tried'"))
                .map(Float::valueOf)
                .containsExactly((float) OBJECTS);
            handle.execute("DROP INDEX tried");
          });
    }
  }

  @Test
  void aValueOfAnotherTypeAndAnUnknownPropertyAreRefused() {
    assertThatThrownBy(() -> matches(new Prefix("long", "1")))
        .hasMessageContaining("the long property \"long\" cannot be compared with \"1\"");
    assertThatThrownBy(() -> matches(new Has("lung"))).hasMessageContaining("no property \"lung\"");
  }

  private ObjectPredicate predicate(int depth) {
    if (depth > 0) {
      List<ObjectPredicate> operands =
          Stream.generate(() -> predicate(depth - 1)).limit(random.nextInt(4)).toList();
      ObjectPredicate combined = random.nextBoolean() ? new And(operands) : new Or(operands);
      return random.nextBoolean() ? combined : new Not(combined);
    }
    Kind kind = random.nextInt(3) > 0 ? pick(KINDS) : pick(List.of(Kind.STRING, Kind.BINARY));
    String text = (String) value(Kind.STRING);
    int cut = text.offsetByCodePoints(text.length(), text.isEmpty() ? 0 : -random.nextInt(2));
    return switch (random.nextInt(6)) {
      case 0 -> new Has(name(kind));
      case 1 ->
          new In(name(kind), Stream.generate(() -> value(kind)).limit(random.nextInt(4)).toList());
      case 2 -> new Prefix("string", text.substring(0, cut));
      case 3 -> new Contains("string", random.nextBoolean() ? text : text.substring(cut));
      default -> new Comparison(name(kind), pick(List.of(Operator.values())), value(kind));
    };
  }

  private Object value(Kind kind) {
    return Objects.requireNonNullElseGet(
        pick(VALUES.get(kind)), () -> SampleValues.random(kind, random));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void assertMatchesAsInJava(ObjectPredicate predicate) {
    assertThat(matches(predicate))
        .as("%s", predicate)
        .isEqualTo(keys().filter(key -> evaluate(predicate, key) == Truth.TRUE).toList());
  }

  private static Truth evaluate(ObjectPredicate predicate, int key) {
    if (predicate instanceof And and) {
      return and.operands().stream()
          .map(each -> evaluate(each, key))
          .min(Truth::compareTo)
          .orElse(Truth.TRUE);
    } else if (predicate instanceof Or or) {
      return or.operands().stream()
          .map(each -> evaluate(each, key))
          .max(Truth::compareTo)
          .orElse(Truth.FALSE);
    } else if (predicate instanceof Not not) {
      Truth operand = evaluate(not.operand(), key);
      return operand == Truth.UNKNOWN ? operand : truth(operand == Truth.FALSE);
    } else if (predicate instanceof Has has) {
      return truth(test(has.property(), key, value -> true) == Truth.TRUE);
    } else if (predicate instanceof In in) {
      return test(
          in.property(),
          key,
          value -> in.values().stream().anyMatch(each -> SampleValues.compare(value, each) == 0));
    } else if (predicate instanceof Prefix prefix) {
      return test(prefix.property(), key, value -> ((String) value).startsWith(prefix.text()));
    } else if (predicate instanceof Contains contains) {
      return test(contains.property(), key, value -> ((String) value).contains(contains.text()));
    }
    Comparison comparison = (Comparison) predicate;
    IntPredicate holds =
        switch (comparison.operator()) {
          case EQUAL -> order -> order == 0;
          case NOT_EQUAL -> order -> order != 0;
          case LESS -> order -> order < 0;
          case LESS_OR_EQUAL -> order -> order <= 0;
          case GREATER -> order -> order > 0;
          case GREATER_OR_EQUAL -> order -> order >= 0;
        };
    return test(
        comparison.property(),
        key,
        value -> holds.test(SampleValues.compare(value, comparison.value())));
  }

  private static Truth test(String property, int key, Predicate<Object> test) {
    Object value = VALUES.get(Kind.valueOf(property.toUpperCase(Locale.ROOT))).get(key);
    return value == null ? Truth.UNKNOWN : truth(test.test(value));
  }

  private static Truth truth(boolean holds) {
    return holds ? Truth.TRUE : Truth.FALSE;
  }

  private static List<Integer> matches(ObjectPredicate predicate) {
    var listing = new ObjectReader.Listing(layout -> predicate, false, OBJECTS, null);
    return SHOP.read(reader -> reader.list(listing)).objects().stream()
        .map(object -> Integer.valueOf(object.key()))
        .toList();
  }

  private static List<String> select(String sql) {
    String query = sql.formatted(SHOP.state().objectTable());
    return DATABASE.query(handle -> handle.select(query).mapTo(String.class).list());
  }

  private static Stream<Integer> keys() {
    return IntStream.range(0, OBJECTS).boxed();
  }

  private static TypeLayout layout() {
    return SHOP.state().layout();
  }

  private static PropertySql sql(Kind kind) {
    return new PropertySql(layout().require(name(kind)));
  }

  private static String name(Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
