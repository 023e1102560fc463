package dev.culvert.worker.sources.statements;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries as people write them pass, and reach the source as they were written. */
class AcceptedQueriesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1",
        "(SELECT 'x' AS v) UNION (SELECT 'x')",
        "WITH t AS (SELECT 'x' AS v, '; DELETE ?' AS last_update) SELECT v FROM t",
        "WITH a (n) AS (SELECT 1), b AS ((SELECT 2) UNION ALL (SELECT 3)) SELECT * FROM a, b",
        "WITH recursive AS (SELECT 1 AS n) SELECT n FROM recursive",
        "SELECT updated_at, deleted, insert_date, into_stock, nextval, lo_orderkey FROM t",
        "SELECT l.lo_orderkey, l.nextval, comment, copy, share, call, do FROM lineorder l",
        "SELECT 数量, \"Order No.\", 'it''s -- /* fine' FROM 订单",
        "SELECT CASE WHEN a > 0 THEN 1 ELSE 0 END AS flag, 1.5e-3, .5, a.* FROM a",
        "SELECT replace(a, 'x', 'y'), row_number() OVER (PARTITION BY a ORDER BY b) FROM t",
        "SELECT * FROM t ORDER BY id OFFSET 10 ROWS FETCH NEXT 5 ROWS ONLY",
        "SELECT * FROM t FOR SYSTEM_TIME AS OF '2025-01-01'",
      })
  void inEverySyntax(String query) {
    for (Syntax syntax : Syntaxes.all()) {
      assertUnchanged(syntax, query);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT pg_sleep(200)::text AS slow",
        "SELECT $q$x $$ ; $q$ AS v WHERE ';' = $$;$$",
        "SELECT 'x' WHERE '{\"a\": 1}'::jsonb ? 'a' AND doc ?| array['b'] AND doc @? '$.c'",
        "SELECT update, delete, count(insert), (merge), 1 AS into, t.into, t.for AS update FROM t",
        "SELECT 'C:\\' AS path, a$b$c, U&\"d\\0061ta\", U&\"d!0061\" UESCAPE '!', U&'\\0061' FROM t",
        "SELECT substring(a FROM 1 FOR 2), tags[1:2], lo_get(blob) FROM t, unnest(x) WITH ORDINALITY",
        "SELECT * FROM jsonb_to_record(doc) AS (update int, delete boolean)",
        "WITH t AS NOT MATERIALIZED (VALUES (1)), u AS MATERIALIZED (TABLE t) SELECT * FROM u",
        "WITH RECURSIVE t (a, b) AS (SELECT 1, 2) SEARCH DEPTH FIRST BY a, b SET o"
            + " CYCLE a, b SET seen TO 'y' DEFAULT 'n' USING path, u AS (SELECT 1) SELECT * FROM t",
        "SELECT * FROM (WITH t AS (SELECT 1) SELECT * FROM t) q",
        "SELECT * FROM pg_catalog.pg_file_settings, pg_catalog.pg_replication_slots",
        "/*+ SeqScan(t) */ SELECT current_setting('TimeZone'), r.http FROM t",
      })
  void inPostgres(String query) {
    assertUnchanged(Syntaxes.POSTGRES, query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT sleep(200) AS slow",
        "SELECT `into`, `a\\`, t.into, t.update, \"x\" AS `v``w` FROM t",
        "SELECT insert('abc', 1, 1, 'x'), truncate(1.5, 0), 'a\\\\', _utf8mb4'x', x'00' FROM dual",
        "SELECT @n := @n + 1 AS n FROM t FORCE INDEX FOR ORDER BY (i), (SELECT @n := 0) z",
        "SELECT /*!40001 SQL_NO_CACHE */ * FROM t",
        "SELECT /*+ MAX_EXECUTION_TIME(1000) INDEX(`t` i) */ doc->>'$.a' FROM t",
        "SELECT a, sum(b) FROM t WHERE d > {d '2025-01-01'} GROUP BY a WITH ROLLUP",
        "WITH RECURSIVE t (a) AS (SELECT 1) CYCLE a RESTRICT SELECT * FROM t",
      })
  void inMySql(String query) {
    assertUnchanged(Syntaxes.MYSQL, query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT TOP (5) WITH TIES [Update], [a]]; DELETE], \"Open\", N'it''s' FROM [dbo].[Set] ORDER BY 1",
        "SELECT 'C:\\', 0x1F, $1.50, @@VERSION, $PARTITION.f(a), geography::Point(1, 2, 4326) FROM t",
        "SELECT * FROM a WITH (NOLOCK, INDEX(i)) INNER MERGE JOIN b ON a.id = b.id",
        "SELECT 1 FROM t OPTION (MERGE UNION, USE HINT ('DISABLE_PARAMETER_SNIFFING'), MAXDOP 1)",
        "SELECT a FROM t UNION ALL SELECT b FROM u EXCEPT SELECT c FROM v INTERSECT (SELECT 1)",
        "SELECT (SELECT n + ',' FROM u FOR XML PATH('')) AS names FROM t CROSS APPLY OPENJSON(doc)"
            + " WITH (a int '$.a')",
        "WITH XMLNAMESPACES ('urn:a' AS a), t AS (SELECT 1 AS n) SELECT * FROM t",
        "SELECT receive, send, throw, enable, load, rowlock, max(t.xlock), qty receive FROM receive r",
        "SELECT CASE WHEN a = 1 THEN CASE b WHEN 2 THEN 3 END END conversation FROM t",
        "SELECT * FROM other.dbo.t JOIN other..u ON 1 = 1 WHERE d > {ts '2025-01-01 00:00:00'}",
      })
  void inSqlServer(String query) {
    assertUnchanged(Syntaxes.SQL_SERVER, query);
  }

  private static void assertUnchanged(Syntax syntax, String query) {
    assertThat(Select.withoutMarkers(syntax, query).text()).as("%s", syntax).isEqualTo(query);
  }
}
