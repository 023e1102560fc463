package dev.culvert.worker.sources.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.culvert.store.connectivity.ResultDigest;
import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.session.ResultDigests;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceRead;
import dev.culvert.worker.sources.session.SourceSession;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The source and the worker compute the same digest of the same rows, and of no others. */
public interface DigestChecks {
  SourceFixture erp();

  @TestFactory
  default Stream<DynamicTest> everyTypeHasTheSameDigestOnBothSides() {
    List<TypeCase> cases = erp().types();
    StringJoiner columns = new StringJoiner(", ");
    StringJoiner values = new StringJoiner(", ");
    for (int i = 0; i < cases.size(); i++) {
      columns.add("c" + i + " " + cases.get(i).sourceType() + " NULL");
      values.add(cases.get(i).literal());
    }
    erp()
        .sql(
            "CREATE TABLE hashed (%s); INSERT INTO hashed VALUES (%s), (%s)"
                .formatted(
                    columns, values, String.join(", ", Collections.nCopies(cases.size(), "NULL"))));
    SourceSession session = erp().open();
    return IntStream.range(0, cases.size())
        .mapToObj(
            i ->
                dynamicTest(
                    cases.get(i).toString(),
                    () -> {
                      String sql = "SELECT c" + i + " AS v FROM hashed";
                      agreed(session, new SourceQuery(sql));
                      if (!cases.get(i).type().equals("binary")) {
                        agreed(session, new SourceQuery(sql, null, Map.of("v", ColumnType.STRING)));
                      }
                    }))
        .onClose(session::close);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CAST(12.5 AS decimal(10,2)) | decimal(18,4)
          CAST(12.5 AS decimal(10,2)) | double
          CAST(12.5 AS decimal(10,2)) | string
          CAST(12 AS decimal(10,2))   | long
          12.50                       | decimal(9,1)
          CAST(0.1 AS float)          | decimal(9,3)
          CAST(0.1 AS float)          | string
          7                           | decimal(9,2)
          7                           | string
          1                           | boolean
          'TRUE'                      | boolean
          '007'                       | integer
          '0.1'                       | float
          'ab'                        | binary
          '2026-03-08'                | date
          '2026/3/1 8:15'             | timestamp
          '2026-03-08T02:30:00.5'     | timestamp
          '1.0'                       | boolean
          ' false'                    | boolean
          '0.10000000000000001'       | double
          0.10000000149011612e0       | float
          CAST('2026-03-08' AS date)  | timestamp
          CAST('2026-03-08' AS date)  | string
          """)
  default void soHasAChosenType(String value, String type) {
    try (SourceSession session = erp().open()) {
      agreed(
          session,
          new SourceQuery("SELECT " + value + " AS v", null, Map.of("v", ColumnType.parse(type))));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "02.01.2026, date, 2026-01-02",
    "31 Jan 2026 8:15, timestamp, 2026-01-31T08:15:00",
    "1/31/2026 8:15 PM +08, timestamptz, 2026-01-31T12:15:00Z"
  })
  default void aTimeThatTheSourceMayMisreadIsNeverTakenAsChecked(
      String text, String type, String value) {
    Map<String, ColumnType> types = Map.of("v", ColumnType.parse(type));
    SourceQuery query = new SourceQuery("SELECT '" + text + "' AS v", null, types);
    try (SourceSession session = erp().open()) {
      SourceRead read = session.read(query);
      assertThat(SourceFixture.texts(read)).containsExactly(List.of(value));
      ResultDigests digests = new ResultDigests(session, query, read.columns(), -7);

      assertThat(digests.ofSource())
          .isNotEqualTo(
              agreed(session, new SourceQuery("SELECT NULLIF('x', 'x') AS v", null, types)))
          .isNotEqualTo(digests.of(session.read(query), () -> {}));
    }
  }

  @Test
  default void anAmbiguousDateIsRefusedWithTheReason() {
    SourceQuery query =
        new SourceQuery("SELECT '01/02/2026' AS v", null, Map.of("v", ColumnType.DATE));
    assertThatThrownBy(() -> SourceFixture.read(erp().source(), query))
        .hasMessageContaining("day first or with the month first");
  }

  @Test
  default void nearMissesHaveOtherDigests() {
    List<String> results =
        List.of(
            "SELECT 5.25 AS a",
            "SELECT -5.25 AS a",
            "SELECT 1 AS a, 'x' AS b UNION ALL SELECT 2, 'y'",
            "SELECT 1 AS a, 'y' AS b UNION ALL SELECT 2, 'x'",
            "SELECT 'x' AS a, NULLIF('x', 'x') AS b",
            "SELECT NULLIF('x', 'x') AS a, 'x' AS b",
            "SELECT 'x' AS a, '' AS b",
            "SELECT 'x' AS a, 'N' AS b",
            "SELECT 'X' AS a, '' AS b",
            "SELECT 'x ' AS a, '' AS b",
            "SELECT 'a,' AS a, 'b' AS b",
            "SELECT 'a' AS a, ',b' AS b",
            "SELECT CAST(1.2345678 AS float) AS a",
            "SELECT CAST(1.2345679 AS float) AS a",
            "SELECT " + erp().letters(9_000_000) + " AS a, " + erp().letters(9_000_000) + " AS b",
            "SELECT " + erp().letters(9_000_000) + " AS a, " + erp().letters(9_000_001) + " AS b",
            "SELECT 1 AS a WHERE 1 = 0");
    try (SourceSession session = erp().open()) {
      assertThat(results)
          .map(sql -> agreed(session, new SourceQuery(sql)).sum())
          .doesNotHaveDuplicates();
    }
  }

  private static ResultDigest agreed(SourceSession session, SourceQuery query) {
    SourceRead first = session.read(query);
    SourceFixture.texts(first);
    ResultDigests digests = new ResultDigests(session, query, first.columns(), -7);
    ResultDigest ofSource = digests.ofSource();
    assertThat(digests.of(session.read(query), () -> {})).as(query.sql()).isEqualTo(ofSource);
    return ofSource;
  }
}
