package dev.culvert.worker.sources.statements;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MarkerRulesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM t WHERE at > ? OR at IS NULL ORDER BY at",
        "SELECT * FROM t WHERE ? <= at AND qty BETWEEN 1 AND 5",
        "SELECT * FROM t WHERE at BETWEEN ? AND now()",
        "SELECT * FROM t WHERE NOT (at <= ?)",
        "SELECT * FROM t WHERE a IS NOT NULL AND at > ? - interval '1 day' AND b NOT IN (1)",
        "SELECT * FROM t WHERE (day, seq) > (?, 0) OR (day = ? AND seq > 0)",
        "SELECT DISTINCT a, at FROM t WHERE extract(epoch FROM at) > CAST(? AS bigint)",
        "SELECT t.*, (SELECT sum(qty) FROM l WHERE l.id = t.id) AS qty FROM t WHERE at > ?",
        "SELECT left(a, 2), a IS DISTINCT FROM b FROM t LEFT JOIN u USING (id) WHERE t.at > ? OR u.at > ?",
        "SELECT * FROM t JOIN u ON u.id = t.id AND u.at > ? LEFT JOIN v ON v.id = t.id",
        "SELECT * FROM (SELECT * FROM t WHERE at > ?) t LEFT JOIN u USING (id)",
        "SELECT * FROM a WHERE at > ? UNION ALL SELECT id, sum(q), max(at) FROM b GROUP BY id",
        "SELECT id, sum(qty), max(at) AS at FROM l GROUP BY id HAVING max(at) > ?",
        "SELECT id, sum(qty), max(at) FROM l WHERE id IN (SELECT id FROM l WHERE at > ?) GROUP BY id",
        "SELECT id, sum(q) FROM l WHERE EXISTS (SELECT 1 FROM l x WHERE x.id = l.id AND x.at > ? LIMIT 1) GROUP BY id",
        "SELECT day, item, sum(qty) FROM l WHERE day >= ? GROUP BY item, l.day",
        "SELECT date(at) AS day, count(*) FROM l WHERE date(at) >= ? GROUP BY 1",
        "SELECT h.id, h.at, sum(l.qty) FROM h JOIN l ON l.id = h.id WHERE (h.at > ?) GROUP BY h.id",
        "SELECT id, max(at) AS at FROM l WHERE at > ? GROUP BY id",
        "SELECT *, rank() OVER (PARTITION BY day ORDER BY qty) FROM l WHERE day > ?",
        "SELECT * FROM (SELECT *, sum(qty) OVER (ORDER BY at) AS level FROM l) s WHERE at > ?",
        "WITH s AS (SELECT id, sum(qty), max(at) AS at FROM l GROUP BY id) SELECT * FROM s WHERE at > ?",
        "WITH n (id) AS (SELECT id FROM l WHERE at > ?) SELECT id, sum(q) FROM l WHERE id IN (SELECT id FROM n) GROUP BY id",
        "WITH p AS (SELECT ? AS since) SELECT t.* FROM t, p WHERE at > p.since",
        "SELECT h.*, sum(l.qty) FROM h JOIN l ON l.id = h.id WHERE h.at > ? GROUP BY h.id",
        "SELECT DISTINCT ON (id) * FROM l WHERE at > ? ORDER BY id, at DESC NULLS LAST, n",
        "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY at DESC) n FROM l WHERE at > ?) s WHERE n = 1",
        "SELECT * FROM t WHERE option = 1 AND offset > 0 AND full AND t.limit > 0 AND at > ?",
        "SELECT * FROM changes_since(?)"
      })
  void aMarkerThatOnlyChoosesRowsPasses(String query) {
    assertThatNoException().isThrownBy(Select.withMarkers(Syntaxes.POSTGRES, query)::checkMarkers);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT id, sum(qty), max(at) FROM l WHERE at > ? GROUP BY id                       | GROUP BY
          SELECT count(*) AS n, max(at) FROM l WHERE (at > ? OR at IS NULL)                  | GROUP BY
          SELECT id, min(at) AS at FROM l WHERE at > ? GROUP BY id                           | GROUP BY
          SELECT h.at, sum(q) FROM h JOIN l ON l.id = h.id AND l.at > ? GROUP BY h.at        | GROUP BY
          SELECT id, coalesce(sum(q), 0) FROM (SELECT * FROM l WHERE at > ?) s GROUP BY id   | GROUP BY
          WITH s AS (SELECT * FROM l WHERE at > ?) SELECT id, sum(qty) FROM s GROUP BY id    | GROUP BY
          WITH a AS (SELECT * FROM l WHERE at > ?), b AS (SELECT * FROM h, a) SELECT sum(q) FROM b | GROUP BY
          SELECT id, sum(q) FROM l WHERE n IN (SELECT n FROM l WHERE at > ?) GROUP BY id     | GROUP BY
          SELECT *, sum(qty) OVER (PARTITION BY id ORDER BY at) FROM l WHERE at > ?          | window
          SELECT row_number() OVER (), l.* FROM l WHERE at > ?                               | window
          SELECT DISTINCT ON (id) * FROM l WHERE at > ? ORDER BY id, qty                     | DISTINCT ON
          SELECT DISTINCT ON (id) * FROM l WHERE at > ? ORDER BY id, at                      | DISTINCT ON
          SELECT DISTINCT ON (id) * FROM l WHERE at > ? ORDER BY id, qty, at DESC            | DISTINCT ON
          SELECT DISTINCT ON (id) * FROM l WHERE at > ?                                      | DISTINCT ON
          SELECT *, row_number() OVER (PARTITION BY id ORDER BY at) FROM l WHERE at > ?      | window
          SELECT *, lead(qty) OVER (PARTITION BY id ORDER BY at DESC) FROM l WHERE at > ?    | window
          SELECT *, rank() OVER w FROM l WHERE at > ? WINDOW w AS (ORDER BY qty)             | window
          SELECT h.*, sum(q) FROM h JOIN l USING (id) WHERE l.at > ? GROUP BY h.id           | GROUP BY
          SELECT id, mode() WITHIN GROUP (ORDER BY q) FROM l WHERE at > ? GROUP BY id        | GROUP BY
          SELECT * FROM l WHERE at > ? ORDER BY at LIMIT 1000                                | LIMIT
          (SELECT * FROM l WHERE at > ?) UNION SELECT * FROM m FETCH FIRST 5 ROWS ONLY       | LIMIT
          SELECT *, at > ? AS recent FROM l                                                  | outside WHERE
          SELECT id, (SELECT sum(q) FROM l WHERE l.id = h.id AND l.at > ?) FROM h            | GROUP BY
          SELECT id, EXISTS (SELECT FROM l WHERE l.id = h.id AND l.at > ?) FROM h            | outside WHERE
          SELECT * FROM h LEFT OUTER JOIN l ON l.id = h.id AND l.at > ?                      | outer join
          SELECT * FROM h LEFT JOIN (SELECT * FROM l WHERE at > ?) l USING (id)              | outer join
          SELECT * FROM (SELECT * FROM l WHERE at > ?) l RIGHT JOIN h USING (id)             | outer join
          SELECT * FROM l WHERE at < ?                                                       | after the watermark
          SELECT * FROM l WHERE at > ? AND at < ? + interval '1 day'                         | column 39
          SELECT * FROM l WHERE at BETWEEN '2020-01-01' AND ?                                | after the watermark
          SELECT * FROM h WHERE id NOT IN (SELECT id FROM l WHERE at > ?)                    | after the watermark
          SELECT * FROM h WHERE NOT EXISTS (SELECT FROM l WHERE at > ?)                      | after the watermark
          SELECT * FROM h EXCEPT SELECT * FROM h WHERE at > ?                                | after the watermark
          """)
  void aMarkerThatChangesRowsIsRefused(String query, String reason) {
    assertThatThrownBy(Select.withMarkers(Syntaxes.POSTGRES, query)::checkMarkers)
        .hasMessageStartingWith("The ? at line 1, column")
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT TOP 100 * FROM l WHERE rv > ?",
        "SELECT * FROM h OUTER APPLY (SELECT q FROM l WHERE l.id = h.id AND rv > ?) l"
      })
  void soAreSqlServersOwnForms(String query) {
    assertThatThrownBy(Select.withMarkers(Syntaxes.SQL_SERVER, query)::checkMarkers)
        .hasMessageStartingWith("The ? at");
  }
}
