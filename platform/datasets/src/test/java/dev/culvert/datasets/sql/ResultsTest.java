package dev.culvert.datasets.sql;

import static dev.culvert.datasets.sql.Confined.failure;
import static dev.culvert.datasets.sql.Confined.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.datasets.rows.RowJson;
import dev.culvert.datasets.sql.protocol.Bounds;
import dev.culvert.datasets.sql.protocol.Outline;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      now() | true
      current_date | true
      localtimestamp | true
      today() | true
      current_localtime() | true
      get_current_timestamp() | true
      age(TIMESTAMP '2020-01-01') | true
      ago(INTERVAL 1 DAY) | true
      pg_postmaster_start_time() | true
      uuidv7() | true
      (SELECT max(transaction_timestamp()) FROM range(2)) | true
      age(TIMESTAMP '2021-01-01', TIMESTAMP '2020-01-01') | false
      random() | false
      'now()' | false
      """)
  void anOutlineSaysWhetherTimeMovesTheResult(String expression, boolean clock) {
    Query query = new Query("SELECT " + expression + " AS x", List.of(), null);
    Outline outline =
        Confined.PROCESSES.forRequest(
            session -> {
              SqlSession.Result result = session.run(query, Bounds.ofBuild(Limits.DEFAULTS));
              RowJson.firstRows(result.rows(), 2);
              return result.outline();
            });
    assertThat(outline.readsClock()).isEqualTo(clock);
  }

  private static final Query.Input MOVES = Confined.input("moves", "qty:long");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      true | boolean | true
      1::TINYINT | integer | 1
      NULL | integer | null
      4294967295::UINTEGER | long | 4294967295
      (SELECT sum(x) FROM (VALUES (9223372036854775806), (1)) t(x)) | long | 9223372036854775807
      18446744073709551615::UBIGINT | decimal(20,0) | "18446744073709551615"
      (SELECT sum(x) FROM (VALUES (0.10), (0.20)) t(x)) | decimal(38,2) | "0.30"
      -1.5::DECIMAL(4,2) | decimal(4,2) | "-1.50"
      0.1::FLOAT | float | 0.1
      'nan'::DOUBLE | double | "NaN"
      'infinity'::DATE | date | "infinity"
      TIMESTAMP '2024-03-10 02:30:00' | timestamp | "2024-03-10T02:30:00"
      '2024-03-10 02:30:00.000001'::TIMESTAMP_NS | timestamp | "2024-03-10T02:30:00.000001"
      '2024-03-10 02:30:00'::TIMESTAMP_S | timestamp | "2024-03-10T02:30:00"
      TIMESTAMP '2024-03-10 02:30:00'::TIMESTAMPTZ | timestamptz | "2024-03-10T02:30:00Z"
      TIMESTAMPTZ '2024-03-10 01:00:00Z'::DATE | date | "2024-03-10"
      'ab'::BLOB | binary | "YWI="
      upper('i') | string | "I"
      'a' COLLATE nocase | string | "a"
      concat('a', chr(0), '€') | string | "a\\u0000€"
      (SELECT min(x) FROM (VALUES ('a'), ('B')) t(x)) | string | "B"
      TIME '08:15:00' | string | "08:15:00"
      INTERVAL 3 DAY | string | "3 days"
      'x'::ENUM('x', 'y') | string | "x"
      ['a,b', NULL] | string | "[\\"a,b\\",null]"
      {'n': 1, 'l': [2]} | string | "{\\"n\\":1,\\"l\\":[2]}"
      MAP {'k': 1} | string | "{\\"k\\":1}"
      [12345678901234567890.12] | string | "[12345678901234567890.12]"
      """)
  void valuesHaveTheTypesOfDatasets(String expression, String type, String json) {
    String sql = "SELECT " + expression + " AS \"It's\"";
    assertThat(Confined.check(new Query(sql, List.of(), null)))
        .containsExactly(new Column("It's", ColumnType.parse(type)));
    assertThat(rows(sql)).containsExactly("{\"It's\":" + json + "}");
  }

  @Test
  void aValueThatDoesNotFitNamesItsColumnAndTheCast() {
    Failure sum =
        failure(() -> rows("SELECT sum(x) AS total FROM (VALUES (9223372036854775807), (1)) t(x)"));
    assertThat(sum.code()).isEqualTo(ErrorCode.VALUE_NOT_REPRESENTABLE);
    assertThat(sum.message()).contains("\"total\"");
    assertThat(sum.hint()).contains("DECIMAL(38,0)");
    assertThat(
            failure(() -> rows("SELECT '2024-03-10 02:30:00.000000001'::TIMESTAMP_NS AS t"))
                .message())
        .contains("finer than a microsecond");
  }

  @Test
  void rowsKeepTheirOrder() {
    List<String> rows = rows("SELECT range AS n FROM range(150000) ORDER BY n DESC");
    assertThat(rows)
        .isEqualTo(
            IntStream.range(0, 150_000).mapToObj(i -> "{\"n\":" + (149_999 - i) + "}").toList());
  }

  @Test
  void groupsComeInOneOrderUnlessTheSqlGivesAnother() {
    String groups = "SELECT range % 500 AS k FROM range(2000) GROUP BY ALL";
    assertThat(rows(groups)).isEqualTo(rows("SELECT range AS k FROM range(500)"));
    assertThat(rows(groups + " ORDER BY k DESC")).startsWith("{\"k\":499}");
    assertThat(
            rows("SELECT max((range - 0.5::DOUBLE) * 0) AS z, range AS k FROM range(2) GROUP BY k"))
        .containsExactly("{\"z\":-0.0,\"k\":0}", "{\"z\":0.0,\"k\":1}");
  }

  @Test
  void namesThatDifferAtMostInCaseAreRefused() {
    assertThat(failure(() -> rows("SELECT 1 AS a, 2 AS \"A\"")).message())
        .contains("\"a\" and \"A\"");
    assertThat(failure(() -> rows("SELECT 1 AS a, 2 AS a")).message()).contains("\"a\" and \"a\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      '€', qtty FROM moves | INVALID_DEFINITION | line 2, column 6: Referenced column "qtty" | "qty"
      '€', summ(qty) FROM moves | INVALID_DEFINITION | line 2, column 6 | Did you mean "sum"?
      '€', qty FROM mooves | INVALID_DEFINITION | "mooves" at line 2, column 15 | Did you mean "moves"?
      '€', qty FRM moves x | INVALID_DEFINITION | line 2, column 14: syntax error | Correct the SQL
      '€', x::INT FROM (VALUES ('1'), ('one')) t(x) | TRANSFORM_FAILED | line 2, column 7: Could not convert | rows
      """)
  void anErrorGivesLineColumnAndSuggestion(
      String rest, ErrorCode code, String message, String hint) {
    Failure failure = failure(() -> rows("SELECT -- 数量\r\n" + rest, MOVES));
    assertThat(failure.code()).isEqualTo(code);
    assertThat(failure.message()).contains(message);
    assertThat(failure.hint()).contains(hint);
  }

  @Test
  void anErrorAfterManyRowsIsNotTakenForTheEnd() {
    Failure failure =
        failure(
            () ->
                rows(
                    "SELECT (CASE WHEN range < 900000 THEN '1' ELSE 'late' END)::INT AS n FROM range(1000000)"));
    assertThat(failure.code()).isEqualTo(ErrorCode.TRANSFORM_FAILED);
    assertThat(failure.message()).contains("line 1", "'late'");
  }

  @Test
  void sqlMayNestAsDeepAsDuckDbAllows() {
    assertThat(rows("SELECT 0" + " + 1".repeat(400) + " AS n")).containsExactly("{\"n\":400}");
    assertThat(failure(() -> rows("SELECT 0" + " + 1".repeat(5000))).code())
        .isEqualTo(ErrorCode.INVALID_DEFINITION);
  }
}
