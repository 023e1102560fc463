package dev.culvert.datasets.sql;

import static dev.culvert.datasets.sql.Confined.input;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.datasets.sql.protocol.Increments;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What is refused. That all which is accepted is right is the business of the worker's property
 * test.
 */
class IncrementRulesTest {
  private static final List<Query.Input> INPUTS =
      List.of(
          input("a", "k:string", "j:integer", "v:long", "at:timestamp"),
          input("b", "k:string", "j:long", "w:long"),
          input("s", "k:string", "n:long"));

  private static Failure refusal(String sql, String... key) {
    Increments increments =
        new Increments(List.of(key), Map.of("a", List.of(key), "b", List.of(key)));
    Failure failure = Confined.failure(() -> Confined.check(new Query(sql, INPUTS, increments)));
    assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_DEFINITION);
    return failure;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT sum(v) AS t FROM a | an aggregate
      SELECT k FROM a GROUP BY k | an aggregate
      SELECT geomean(v) AS t FROM a | an aggregate
      SELECT (SELECT sum(a.v)) AS t FROM a | an aggregate
      SELECT v - (SELECT min(v) FROM a) AS t FROM a | an aggregate
      WITH c AS (SELECT count(*) AS n FROM a) FROM c | an aggregate
      PIVOT a ON k IN ('x') USING sum(v) | an aggregate
      SELECT DISTINCT k FROM a | DISTINCT
      SELECT k FROM a UNION SELECT k FROM b | DISTINCT or UNION
      SELECT k FROM a EXCEPT ALL SELECT k FROM s | EXCEPT
      SELECT k FROM a INTERSECT ALL SELECT k FROM b | INTERSECT
      SELECT k FROM a UNION ALL SELECT k FROM s | rows that come from none
      SELECT k FROM a UNION ALL SELECT 'total' | rows that come from none
      SELECT lag(v) OVER (PARTITION BY k ORDER BY j) AS p FROM a | a window
      SELECT k FROM a QUALIFY row_number() OVER () = 1 | a window
      SELECT k FROM a LIMIT 5 | LIMIT
      SELECT k FROM (FROM a OFFSET 1) | LIMIT
      SELECT k FROM a LIMIT 10% | LIMIT
      SELECT k FROM a USING SAMPLE 5 | a sample
      SELECT k FROM a SEMI JOIN (FROM s TABLESAMPLE 10%) USING (k) | a sample
      SELECT k FROM a JOIN b USING (k) | joins two incremental inputs
      SELECT x.k FROM a x, a y | joins two incremental inputs
      SELECT k FROM a WHERE k IN (SELECT k FROM b) | joins two incremental inputs
      SELECT k FROM a WHERE EXISTS (FROM b WHERE b.k = a.k) | joins two incremental inputs
      SELECT k, v FROM s LEFT JOIN a USING (k) | keeps rows of a snapshot input
      SELECT k, v FROM a RIGHT JOIN s USING (k) | keeps rows of a snapshot input
      SELECT k, v FROM a FULL JOIN s USING (k) | keeps rows of a snapshot input
      SELECT k FROM s SEMI JOIN a USING (k) | keeps rows of a snapshot input
      SELECT k FROM s WHERE k NOT IN (SELECT k FROM a) | keeps rows of a snapshot input
      SELECT n, v FROM s ASOF JOIN a ON n >= v | keeps rows of a snapshot input
      SELECT n, v FROM a POSITIONAL JOIN s | POSITIONAL_JOIN
      WITH RECURSIVE r AS (SELECT v FROM a UNION SELECT v - 1 FROM r WHERE v > 0) FROM r | recurses
      SELECT k FROM s | reads no incremental input
      WITH a AS (FROM s) SELECT k FROM a | reads no incremental input
      SELECT k, now() AS t FROM a | uses now() at line 1, column 11
      SELECT k, CURRENT_DATE AS t FROM a | CURRENT_DATE
      SELECT k, Alias.current_date AS t FROM a | uses current_date
      SELECT k, (SELECT reservoir_quantile(n, 0.5) FROM s) AS t FROM a | reservoir_quantile()
      SELECT k, localtimestamp AS t FROM a | localtimestamp
      SELECT k, current_localtimestamp() AS t FROM a | current_localtimestamp()
      SELECT age(a.at) AS t FROM a | age()
      SELECT k FROM a WHERE a.at > ago(INTERVAL 1 DAY) | ago()
      SELECT k FROM a WHERE random() < 0.5 | random()
      SELECT list_transform([v], lambda x: uuid()) AS t FROM a | uuid()
      SELECT k FROM a, range(epoch(today())::BIGINT) | today()
      """)
  void appendRefuses(String sql, String cause) {
    assertThat(refusal(sql).message()).contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT max(k) AS k FROM a GROUP BY j | an aggregate across the keys (k)
      SELECT lower(k) AS k, sum(v) AS t FROM a GROUP BY ALL | an aggregate across
      SELECT k COLLATE nocase AS k, sum(v) AS t FROM a GROUP BY ALL | an aggregate across
      SELECT k, sum(v) AS t FROM a GROUP BY ROLLUP (k) | a grouping set across
      SELECT k, j, sum(v) AS t FROM a GROUP BY GROUPING SETS ((k), (j)) | a grouping set across
      SELECT k, v / sum(v) OVER () AS t FROM a | a window across
      SELECT k FROM a QUALIFY rank() OVER (PARTITION BY j ORDER BY v) = 1 | a window across
      SELECT k FROM (SELECT k COLLATE nocase AS c, k FROM a) QUALIFY count(*) OVER (PARTITION BY c) > 1 | a window across
      SELECT DISTINCT ON (j) k FROM a | DISTINCT
      SELECT k FROM a ORDER BY v LIMIT 3 | LIMIT
      SELECT k FROM a WHERE v > (SELECT avg(v) FROM a) | an aggregate across
      SELECT k, (SELECT sum(w) FROM b WHERE b.j = a.j) AS t FROM a | across the keys
      SELECT a.k FROM a JOIN b USING (j) | other than on the key
      SELECT a.k FROM a JOIN b ON a.k = b.k OR a.j = b.j | other than on the key
      SELECT a.k FROM a JOIN b ON a.k < b.k | other than on the key
      SELECT a.k FROM a JOIN b ON a.k COLLATE nocase = b.k | other than on the key
      SELECT a.k FROM a, b WHERE a.k = b.k OR v = w | other than on the key
      SELECT a.k FROM a LEFT JOIN b ON true WHERE a.k = b.k OR b.k IS NULL | other than on the key
      SELECT k FROM a WHERE k NOT IN (SELECT k FROM b) | other than on the key
      SELECT k, k IN (SELECT k FROM b) AS t FROM a | other than on the key
      SELECT k, sum(v) AS t FROM s LEFT JOIN a USING (k) GROUP BY ALL | keeps rows of a snapshot input
      SELECT k FROM s EXCEPT SELECT k FROM a | rows that come from none
      SELECT upper(k) AS k FROM a | not the inputs' key unchanged
      SELECT * REPLACE (trim(k) AS k) FROM a | not the inputs' key unchanged
      SELECT coalesce(k, '-') AS k FROM a | not the inputs' key unchanged
      SELECT b.k FROM a LEFT JOIN b ON a.k = b.k | not the inputs' key unchanged
      SELECT s.k FROM a LEFT JOIN s ON a.k = s.k | not the inputs' key unchanged
      SELECT a.k FROM a FULL JOIN b ON a.k = b.k | not the inputs' key unchanged
      SELECT s.k FROM a JOIN s ON v = n | not the inputs' key unchanged
      SELECT k FROM a UNION ALL SELECT w::VARCHAR FROM b | not the inputs' key unchanged
      SELECT v FROM a | the SQL's result has no column "k"
      SELECT v AS k FROM a | and the result's "k" is long
      """)
  void mergeRefuses(String sql, String cause) {
    assertThat(refusal(sql, "k").message()).contains(cause);
  }

  @Test
  void aKeyOfSeveralColumnsCountsOnlyWholeAndInOrder() {
    assertThat(refusal("SELECT k, max(j) AS j FROM a GROUP BY k", "k", "j").message())
        .contains("across the keys (k, j)");
    assertThat(refusal("SELECT k, a.j FROM a JOIN b USING (k)", "k", "j").message())
        .contains("other than on the key");
    assertThat(refusal("SELECT k, j + 0 AS j FROM a", "k", "j").message())
        .contains("\"j\" is not the inputs' key");
  }

  @Test
  void aFloatIsNoKey() {
    Query query =
        new Query(
            "FROM f",
            List.of(input("f", "x:double")),
            new Increments(List.of("x"), Map.of("f", List.of("x"))));
    assertThat(Confined.failure(() -> Confined.check(query)).message()).contains("is double");
  }

  @Test
  void aFullTransformMayDoAllThat() {
    assertThat(
            Confined.check(
                new Query(
                    "SELECT now() AS t, count(*) AS n FROM a, b USING SAMPLE 5", INPUTS, null)))
        .hasSize(2);
  }
}
