package dev.culvert.worker.sources.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each row gives the reason, then the query. In a query, ¶ is a line feed and ← a return. */
class RefusedQueriesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          NOT_SELECT       | ;
          NOT_SELECT       | -- only a comment
          NOT_SELECT       | DELETE FROM ledger
          NOT_SELECT       | /* SELECT */ (UPDATE ledger SET a = 1)
          NOT_SELECT       | EXPLAIN ANALYZE SELECT 1
          NOT_SELECT       | sp_who
          NOT_SELECT       | WITH gone AS (DELETE FROM ledger RETURNING id) SELECT * FROM gone
          NOT_SELECT       | WITH a AS (SELECT 1), b AS (/**/ UPDATE t SET a = 1) SELECT 1
          NOT_SELECT       | WITH a AS (SELECT 1) DELETE FROM ledger
          NOT_SELECT       | (WITH a AS (SELECT 1) UPDATE t SET a = 1)
          NOT_SELECT       | SELECT * FROM (WITH a AS (DELETE FROM t RETURNING *) SELECT 1) q
          MALFORMED_WITH   | WITH a (SELECT 1) SELECT 1
          SECOND_STATEMENT | SELECT 1; COMMIT; BEGIN READ WRITE; DELETE FROM ledger
          SECOND_STATEMENT | SELECT 1 -- note¶;; SELECT 2
          UNOPENED         | SELECT 1) TO PROGRAM 'true' --
          UNCLOSED         | SELECT (1
          UNCLOSED         | SELECT 'a
          UNCLOSED         | SELECT "a
          UNCLOSED         | SELECT 1 /*/
          INTO             | SELECT * INTO copy FROM ledger
          INTO             | select 1/**/InTo/**/copy
          INTO             | SELECT 1. INTO copy
          LOCK             | SELECT * FROM (SELECT * FROM ledger FOR¶UPDATE) q
          """)
  void inEverySyntax(Refusal reason, String query) {
    for (Syntax syntax : Syntaxes.all()) {
      assertRefused(syntax, reason, query);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SECOND_STATEMENT | SELECT 1 -- note←; DELETE FROM t
          SECOND_STATEMENT | SELECT 'a\\'; DELETE FROM t --'
          SECOND_STATEMENT | SELECT E'\\''; DELETE FROM t --'
          SECOND_STATEMENT | SELECT E'a'¶'\\''; DELETE FROM t --'
          SECOND_STATEMENT | SELECT 1 /* /* */ ' */; DELETE FROM t --'
          SECOND_STATEMENT | SELECT $a$ ' $b$ $a$; DELETE FROM t --'
          SECOND_STATEMENT | SELECT 1 AS a$x$; DELETE FROM t; SELECT 1 AS b$x$
          NOT_SELECT       | WITH a AS MATERIALIZED (DELETE FROM t RETURNING *) SELECT 1
          NOT_SELECT       | WITH a AS (SELECT 1 n) CYCLE n SET c USING p DELETE FROM t
          INTO             | SELECT 1 AS as INTO copy
          INTO             | SELECT 1into copy
          LOCK             | SELECT * FROM t FOR NO KEY UPDATE
          LOCK             | SELECT * FROM t FOR KEY SHARE
          LOCK             | SELECT * FROM t FOR SHARE
          LOCK             | SELECT pg_try_advisory_xact_lock(1)
          SEQUENCE         | SELECT pg_catalog . "nextval" /**/ ('ticket')
          SEQUENCE         | SELECT U&"nextv\\0061l"('ticket')
          SEQUENCE         | SELECT u&"setv!+000061l" UESCAPE '!' ('ticket', 1)
          UNICODE_ESCAPE   | SELECT U&"setv!0061l" UESCAPE /**/ E'!' ('ticket', 1)
          REMOTE           | SELECT * FROM DBLINK('dbname=erp', 'DELETE FROM t') AS t (a int)
          FILE             | SELECT pg_read_file('PG_VERSION')
          FILE             | SELECT ('PG_VERSION'::text).pg_read_file
          FILE             | SELECT lo_export(1, 'out')
          LARGE_OBJECT     | SELECT lo_unlink(oid) FROM pg_largeobject_metadata
          SIGNAL           | SELECT pid.pg_terminate_backend FROM unnest(array[0]) pid
          SIGNAL           | SELECT pg_notify('a', 'b')
          SETTING          | SELECT set_config('transaction_read_only', 'off', true)
          QUERY_AS_TEXT    | SELECT query_to_xml('SELECT 1', true, true, '')
          QUERY_AS_TEXT    | SELECT * FROM ts_stat('SELECT 1')
          ADMINISTRATION   | SELECT pg_create_physical_replication_slot('a')
          PARAMETER        | SELECT $1
          DRIVER_ESCAPE    | SELECT {fn user()}
          """)
  void inPostgres(Refusal reason, String query) {
    assertRefused(Syntaxes.POSTGRES, reason, query);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          INTO               | SELECT * FROM ledger INTO OUTFILE 'out'
          INTO               | SELECT 1--1 INTO @a
          INTO               | SELECT 1e0into @a
          INTO               | SELECT @a. INTO @b
          INTO               | SELECT 1 /* /* */ INTO @a -- */
          INTO               | SELECT 1 # ←'¶INTO @a -- '
          INTO               | SELECT '\\'' INTO @a -- '
          INTO               | SELECT 1 AS `\\` INTO @a -- `
          STRAY              | SELECT \\Ninto @a
          EXECUTABLE_COMMENT | SELECT * FROM ledger /*! INTO OUTFILE 'out' */
          EXECUTABLE_COMMENT | SELECT * FROM ledger /*M!100000 FOR UPDATE */
          SETTING            | SELECT /*+ SET_VAR(sql_mode = '') */ 1
          HINT_TEXT          | SELECT /*+ QB_NAME(`a*/ 1 -- `) */
          LOCK               | SELECT * FROM t LOCK IN SHARE MODE
          LOCK               | SELECT * FROM t FOR SHARE
          LOCK               | SELECT `GET_LOCK` ('a', 1)
          LOCK               | SELECT gét_lock('a', 1)
          SEQUENCE           | SELECT nextval(ticket)
          SEQUENCE           | SELECT NEXT VALUE FOR ticket
          FILE               | SELECT load_file('my.cnf')
          REMOTE             | SELECT sys_exec('true')
          """)
  void inMySql(Refusal reason, String query) {
    assertRefused(Syntaxes.MYSQL, reason, query);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          STATEMENT_WORD   | SELECT 1 DELETE FROM ledger
          STATEMENT_WORD   | SELECT 'a'COMMIT
          STATEMENT_WORD   | SELECT [a]EXEC('DELETE t')
          STATEMENT_WORD   | SELECT 1 -- note←DROP TABLE t
          STATEMENT_WORD   | SELECT 1 /* /* */ ' */ TRUNCATE TABLE t --'
          STATEMENT_WORD   | SELECT 'a\\' SHUTDOWN --'
          STATEMENT_WORD   | SELECT 1 AS [']KILL 52 --']
          STATEMENT_WORD   | SELECT 1\u3000WAITFOR DELAY '01:00'
          STATEMENT_WORD   | SELECT $DELETE t
          STATEMENT_WORD   | SELECT 1 USE master
          STATEMENT_WORD   | SELECT 1 a DISABLE TRIGGER ALL ON t
          STATEMENT_WORD   | SELECT 1 a END CONVERSATION 'x'
          STATEMENT_WORD   | SELECT 1 a SEND ON CONVERSATION 'x'
          STATEMENT_WORD   | SELECT 1 a RECEIVE TOP (1) * FROM q
          STATEMENT_WORD   | SELECT 1 rows FETCH NEXT FROM c
          STATEMENT_WORD   | SELECT 1 MERGE t USING u ON 1 = 1
          STATEMENT_WORD   | SELECT * FROM (DELETE t OUTPUT deleted.*) q
          SECOND_STATEMENT | SELECT 1 SELECT 2
          SECOND_STATEMENT | (SELECT 1) SELECT 2
          RUN_TOGETHER     | SELECT 1eDELETE t
          RUN_TOGETHER     | SELECT 0xINSERT t VALUES (1)
          RUN_TOGETHER     | SELECT 1.UPDATE t SET a = 1
          STRAY            | SELECT £DELETE t
          STRAY            | SELECT a\u200BDELETE t
          LOCK_HINT        | SELECT * FROM t WITH (UPDLOCK)
          LOCK_HINT        | SELECT * FROM t WITH (INDEX(i), [TabLockX])
          LOCK_HINT        | SELECT * FROM (SELECT * FROM t (XLOCK)) q
          LOCK_HINT        | SELECT * FROM t HOLDLOCK
          LOCK_HINT        | SELECT * FROM t OPTION (TABLE HINT (t, SERIALIZABLE))
          SEQUENCE         | SELECT NEXT VALUE FOR ticket
          REMOTE           | SELECT * FROM OPENQUERY(other, 'DELETE t')
          REMOTE           | SELECT * FROM OPENROWSET(BULK 'a', SINGLE_BLOB) f
          FILE             | SELECT * FROM sys.[fn_xe_file_target_read_file]('a', NULL, NULL, NULL)
          DRIVER_ESCAPE    | SELECT * FROM t {limit 1}
          DRIVER_ESCAPE    | SELECT 1 AS ['], '{limit 1}'
          """)
  void inSqlServer(Refusal reason, String query) {
    assertRefused(Syntaxes.SQL_SERVER, reason, query);
  }

  @ParameterizedTest
  @MethodSource(Syntaxes.ALL)
  void aNulIsRefusedEvenInQuotes(Syntax syntax) {
    assertThat(refusal(syntax, "SELECT 'a\0'")).hasMessageContaining("column 10, U+0000");
  }

  @Test
  void theMessageGivesThePlaceTheWordsAndTheReason() {
    assertThat(refusal(Syntaxes.POSTGRES, "\uFEFFSELECT *\r\n  FROM 订单 For\tUpdate"))
        .hasMessage(
            "The query is not one read-only SELECT: at line 2, column 11, For Update takes locks"
                + " that would hold up the source's own work");
  }

  private static void assertRefused(Syntax syntax, Refusal reason, String query) {
    CulvertException refusal = refusal(syntax, query.replace('¶', '\n').replace('←', '\r'));
    CulvertException expected = reason.at("", 0, 0);
    assertThat(refusal).as("%s", syntax).isNotNull();
    assertThat(refusal.code()).isEqualTo(ErrorCode.QUERY_NOT_READ_ONLY);
    assertThat(refusal).hasMessageEndingWith(expected.getMessage().split("its end")[1]);
    assertThat(refusal.failure().hint()).isEqualTo(expected.failure().hint());
  }

  private static CulvertException refusal(Syntax syntax, String query) {
    return catchThrowableOfType(CulvertException.class, () -> Select.withMarkers(syntax, query));
  }
}
