package dev.culvert.worker.sources.suite;

import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceRead;
import dev.culvert.worker.sources.session.SourceSession;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Values arrive exactly, as their own type or as the one that the user chose. */
public interface TypeChecks {
  SourceFixture erp();

  @TestFactory
  default Stream<DynamicTest> everyTypeArrivesExactlyAndAsNull() {
    List<TypeCase> cases = erp().types();
    erp()
        .sql(
            "CREATE TABLE sample (id integer, %s); INSERT INTO sample VALUES (1, %s), (2, %s)"
                .formatted(
                    list(cases, i -> "c" + i + " " + cases.get(i).sourceType() + " NULL"),
                    list(cases, i -> cases.get(i).literal()),
                    list(cases, i -> "NULL")));
    List<Column> columns;
    List<List<String>> rows;
    try (SourceSession session = erp().open()) {
      SourceRead read = session.read(new SourceQuery("SELECT * FROM sample ORDER BY id"));
      columns = read.columns();
      rows = SourceFixture.texts(read);
    }
    return IntStream.range(0, cases.size())
        .mapToObj(
            i ->
                dynamicTest(
                    cases.get(i).toString(),
                    () -> {
                      TypeCase wanted = cases.get(i);
                      assertThat(columns.get(i + 1).type())
                          .as("%s", wanted)
                          .hasToString(wanted.type());
                      assertThat(rows.get(0).get(i + 1)).as("%s", wanted).isEqualTo(wanted.text());
                      assertThat(rows.get(1).get(i + 1)).as("%s", wanted).isNull();
                    }));
  }

  private static String list(List<TypeCase> cases, IntFunction<String> each) {
    return IntStream.range(0, cases.size()).mapToObj(each).collect(joining(", "));
  }

  @Test
  default void aChosenTypeKeepsTheValue() {
    String amount = "SELECT CAST(12.5 AS decimal(10,2)) AS v";
    assertThat(erp().readAs("decimal(18,4)", amount)).isEqualTo("12.5000");
    assertThat(erp().readAs("decimal(3,1)", amount)).isEqualTo("12.5");
    assertThat(erp().readAs("double", amount)).isEqualTo("12.5");
    assertThat(erp().readAs("string", amount)).isEqualTo("12.50");
    assertThat(erp().readAs("long", "SELECT '9007199254740993' AS v"))
        .isEqualTo("9007199254740993");
    assertThat(erp().readAs("boolean", "SELECT 1 AS v")).isEqualTo("true");
    assertThat(erp().readAs("binary", "SELECT 'ab' AS v")).isEqualTo("YWI=");
    assertThat(erp().readAs("timestamp", "SELECT CAST('2026-03-08' AS date) AS v"))
        .isEqualTo("2026-03-08T00:00:00");
  }

  @Test
  default void aChosenTypeNeverRounds() {
    CulvertException failure =
        failure(() -> erp().readAs("decimal(10,1)", "SELECT CAST(12.55 AS decimal(10,2)) AS v"));

    assertThat(failure.code()).isEqualTo(ErrorCode.VALUE_NOT_REPRESENTABLE);
    assertThat(failure.getMessage()).contains("\"v\"", "decimal(10,1)").doesNotContain("12.55");
    assertThat(failure.failure().hint()).contains("columnTypes {\"v\": \"decimal(10,2)\"}");
  }

  @Test
  default void aChosenTypeOfAnotherKindIsRefusedEvenWithoutRows() {
    CulvertException failure = failure(() -> erp().readAs("date", "SELECT 1 AS v WHERE 1 = 0"));

    assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_DEFINITION);
    assertThat(failure.getMessage()).contains("\"v\" date");
  }
}
