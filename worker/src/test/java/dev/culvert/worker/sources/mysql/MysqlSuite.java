package dev.culvert.worker.sources.mysql;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;
import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static dev.culvert.worker.sources.suite.SourceFixture.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.Loss;
import dev.culvert.worker.sources.Source;
import dev.culvert.worker.sources.SourceClock;
import dev.culvert.worker.sources.SourceQuery;
import dev.culvert.worker.sources.SourceRead;
import dev.culvert.worker.sources.SourceSession;
import dev.culvert.worker.sources.suite.HugeRowChecks;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.SourceSuite;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for both MySQL and MariaDB. */
abstract class MysqlSuite extends SourceSuite implements HugeRowChecks {
  @Test
  void zeroDatesAreCountedAndCanBeKept() {
    erp()
        .sql(
            "CREATE TABLE zeros (v datetime(2)); INSERT INTO zeros VALUES (0), (0), (NULL), (now())");
    try (SourceSession session = erp().open()) {
      SourceRead read = session.read(new SourceQuery("SELECT v FROM zeros"));

      assertThat(texts(read)).filteredOn(row -> row.get(0) == null).hasSize(3);
      assertThat(read.losses()).containsExactly(new Loss(Loss.Kind.ZERO_DATE, "v", 2));
    }
    assertThat(erp().readAs("string", "SELECT v FROM zeros")).isEqualTo("0000-00-00 00:00:00.00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2026-00-00", "2026-02-31"})
  void aDateThatIsInNoCalendarFailsAndCanBeKept(String date) {
    String table = "odd" + date.replace('-', '_');
    erp()
        .sql(
            "SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE %1$s (v date); INSERT INTO %1$s VALUES ('%2$s')"
                .formatted(table, date));

    CulvertException failure = failure(() -> erp().read("SELECT v FROM " + table));

    assertThat(failure.code()).isEqualTo(ErrorCode.VALUE_NOT_REPRESENTABLE);
    assertThat(failure.failure().hint()).contains("columnTypes {\"v\": \"string\"}");
    assertThat(erp().readAs("string", "SELECT v FROM " + table)).isEqualTo(date);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT DISTINCT %s FROM bits",
        "SELECT %1$s FROM bits GROUP BY %1$s",
        "SELECT max(%s) AS v FROM bits",
        "SELECT coalesce(%1$s, %1$s) AS v FROM bits",
        "SELECT ifnull(%1$s, %1$s) AS v FROM bits",
        "SELECT if(id = 1, %1$s, %1$s) AS v FROM bits",
        "SELECT (SELECT %s FROM bits) AS v",
        "SELECT %1$s FROM bits UNION SELECT %1$s FROM bits",
        "SELECT * FROM (SELECT %s FROM bits LIMIT 5) t",
        "SELECT * FROM (SELECT coalesce(%1$s, %1$s) AS v FROM bits) t",
        "SELECT * FROM (SELECT max(%s) AS v FROM bits) t",
        "SELECT max(%s) AS v FROM bits GROUP BY id + 0",
        "SELECT coalesce(%1$s, %1$s) AS v FROM bits GROUP BY id + 0",
        "SELECT max(%s) OVER () AS v FROM bits",
        "SELECT * FROM view_%s"
      })
  void bitsKeepTheirValueThroughAnExpression(String query) {
    erp()
        .sql(
            """
            DROP TABLE IF EXISTS bits;
            CREATE TABLE bits (id integer, one bit(1), eight bit(8), many bit(16));
            INSERT INTO bits VALUES (1, 1, 17, 17185);
            CREATE OR REPLACE VIEW view_one AS SELECT coalesce(one, one) AS v FROM bits;
            CREATE OR REPLACE VIEW view_eight AS SELECT coalesce(eight, eight) AS v FROM bits;
            CREATE OR REPLACE VIEW view_many AS SELECT coalesce(many, many) AS v FROM bits
            """);

    assertThat(erp().read(query.formatted("one")).get(0).get(0)).isIn("true", "1");
    assertThat(erp().read(query.formatted("eight"))).containsExactly(List.of("17"));
    assertThat(erp().read(query.formatted("many"))).containsExactly(List.of("17185"));
  }

  @Test
  void computedBitsThatLookLikeDigitsAreNotGuessedAt() {
    erp().sql("CREATE TABLE flags (v bit(8)); INSERT INTO flags VALUES (49)");

    assertThat(
            failure(() -> erp().read("SELECT v FROM flags UNION ALL SELECT v FROM flags"))
                .failure()
                .hint())
        .contains("+ 0");
    assertThat(erp().read("SELECT max(v) + 0 AS v FROM flags")).containsExactly(List.of("49"));
  }

  @Test
  void aFunctionCannotWriteEvenWhereNothingRollsBack() {
    erp()
        .sql(
            """
            CREATE TABLE ledger (id integer) ENGINE = MyISAM;
            DELIMITER //
            CREATE FUNCTION spoil() RETURNS integer DETERMINISTIC
            BEGIN INSERT INTO ledger VALUES (2); RETURN 2; END//
            """);

    assertThat(failure(() -> erp().read("SELECT spoil() AS n")).code())
        .isEqualTo(ErrorCode.QUERY_NOT_READ_ONLY);
    assertThat(erp().sql("SELECT count(*) FROM ledger")).isEqualTo("0");
  }

  @Test
  void aQueryThatFailsHalfWayIsNoShortResult() {
    CulvertException failure =
        failure(() -> erp().read("SELECT 9223372036854755807 + n AS v FROM numbers"));

    assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_QUERY_FAILED);
    assertThat(failure.getMessage()).contains("out of range");
  }

  @Test
  void aValueThatTheServerDropsFailsTheRead() {
    CulvertException failure =
        failure(() -> erp().read("SELECT repeat('x', @@max_allowed_packet + 1) AS v"));

    assertThat(failure.getMessage()).contains("cut a value short", "max_allowed_packet");
  }

  @Test
  void aRowOfSeveralPacketsArrivesWhole() {
    List<String> row =
        erp().read("SELECT repeat('a', 9000000) AS a, repeat('b', 9000000) AS b, 7 AS n").get(0);

    assertThat(row.equals(List.of("a".repeat(9_000_000), "b".repeat(9_000_000), "7"))).isTrue();
  }

  @Test
  void gbkInALatin1ColumnFollowsTheDeclarationUntilConverted() {
    erp()
        .sql(
            "CREATE TABLE shop (v varchar(9) CHARACTER SET latin1); INSERT INTO shop VALUES (x'b3b5bce4')");

    assertThat(erp().read("SELECT v, CONVERT(CAST(v AS binary) USING gbk) AS w FROM shop"))
        .containsExactly(List.of("³µ¼ä", "车间"));
  }

  @Test
  void bytesThatAreNoUnicodeAreNamedAndCanBeKept() {
    String halfAPair = "SELECT CONVERT(x'eda080' USING utf8mb4) AS v";

    assertThat(failure(() -> erp().read(halfAPair)).code())
        .isEqualTo(ErrorCode.VALUE_NOT_REPRESENTABLE);
    assertThat(erp().readAs("binary", halfAPair)).isEqualTo("7aCA");
  }

  @Test
  void theWallClockIsTheServersAndNotTheWorkers() {
    try (SourceSession session = erp().open()) {
      SourceClock clock = session.clock();

      assertThat(clock.wallClock())
          .isEqualTo(LocalDateTime.ofInstant(clock.now(), ZoneOffset.of("+05:45")));
    }
  }

  @Test
  void compressionGivesTheSameRowsInFewerBytes() {
    Source source =
        erp().source(erp().url() + "?useCompression=true", USER, PASSWORD, erp().server.port());
    String sql = "SELECT n, repeat('x', 100) AS v FROM numbers WHERE n <= 5000";
    try (SourceSession session = SourceFixture.open(source, SourceFixture.options())) {
      assertThat(texts(session.read(new SourceQuery(sql)))).isEqualTo(erp().read(sql));
      assertThat(session.bytesRead()).isLessThan(100_000);
    }
  }

  @Test
  void anAdministratorsStricterTimeoutStands() {
    erp().sql("SET GLOBAL innodb_lock_wait_timeout = 7");
    try {
      assertThat(erp().read("SELECT @@innodb_lock_wait_timeout AS a, @@lock_wait_timeout AS b"))
          .containsExactly(List.of("7", "10"));
    } finally {
      erp().sql("SET GLOBAL innodb_lock_wait_timeout = DEFAULT");
    }
  }

  @Test
  void theServersOwnDefaultsChangeNoResult() {
    erp().sql("CREATE TABLE padded (v char(5)); INSERT INTO padded VALUES ('a'), ('a')");
    erp()
        .sql(
            "SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH',"
                + " GLOBAL sql_select_limit = 1, GLOBAL group_concat_max_len = 4");
    try {
      assertThat(
              erp()
                  .read(
                      "SELECT v, 'it\\'s' AS w, (SELECT group_concat(d ORDER BY d) FROM digits) AS g FROM padded"))
          .hasSize(2)
          .containsOnly(List.of("a", "it's", "0,1,2,3,4,5,6,7,8,9"));
    } finally {
      erp()
          .sql(
              "SET GLOBAL sql_mode = '', GLOBAL sql_select_limit = DEFAULT,"
                  + " GLOBAL group_concat_max_len = DEFAULT");
    }
  }
}
