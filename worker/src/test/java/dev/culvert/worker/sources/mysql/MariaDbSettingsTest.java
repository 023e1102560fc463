package dev.culvert.worker.sources.mysql;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static dev.culvert.worker.sources.suite.SourceFixture.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.builds.BuildWarning;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.ColumnType;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.testing.Program;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.values.CursorValue;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query means what it does in the mariadb client, on a server in New York. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MariaDbSettingsTest {
  private static final String ZONE = "America/New_York";
  private static final String READER = "reader";

  /** Punches follow every 20 minutes, through the hour that begins again at 06:00. */
  private static final Instant FIRST_PUNCH = Instant.parse("2024-11-03T02:00:00.000001Z");

  private static final int PUNCHES = 20;

  private final MariaDbServer server = MariaDbServer.start();
  private final SourceFixture erp = new MysqlFixture(server);
  private final SourceConfig source = erp.source(erp.url(), READER, PASSWORD, server.port());

  @BeforeAll
  void fill() {
    server.sql(
        "mysql",
        Program.of("mariadb-tzinfo-to-sql", "/usr/share/zoneinfo/" + ZONE, ZONE).run().succeeded());
    erp.createReader(READER);
    erp.sql(
        """
        SET GLOBAL time_zone = '%s', SESSION time_zone = '+00:00';
        CREATE TABLE punch (id integer PRIMARY KEY, at timestamp(6) NULL, code char(3), KEY (at));
        INSERT INTO punch SELECT n - 1, from_unixtime(%s.000001 + 1200 * (n - 1)), 'a'
          FROM numbers WHERE n <= %s;
        CREATE VIEW shift AS SELECT id, at, date(at) AS day, hour(now() - INTERVAL unix_timestamp() SECOND) AS h FROM punch
        """
            .formatted(ZONE, FIRST_PUNCH.getEpochSecond(), PUNCHES));
  }

  @AfterEach
  void reset() {
    erp.sql("SET GLOBAL init_connect = ''");
  }

  @AfterAll
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          time_zone = @@time_zone          # SELECT day, h FROM shift ORDER BY id
          time_zone = '+08:00'             # SELECT day, h FROM shift ORDER BY id
          sql_mode = 'ANSI'                # SELECT "code" || 'x' AS v FROM punch
          sql_mode = 'EMPTY_STRING_IS_NULL' # SELECT '' IS NULL AS v
          sql_mode = 'PAD_CHAR_TO_FULL_LENGTH' # SELECT concat(code, 'x') AS v FROM punch
          lc_time_names = 'de_DE'          # SELECT dayname('2026-03-04') AS v
          div_precision_increment = 9      # SELECT 1 / 3 AS v
          default_week_format = 3          # SELECT week('2027-01-01') AS v
          NAMES utf8mb4 COLLATE utf8mb4_bin # SELECT 'a' = 'A' AS v
          @plant = 'north'                 # SELECT concat(@plant) AS v
          """)
  void aSettingOfTheSiteHolds(String setting, String sql) {
    atEachLogin("SET " + setting);
    try (SourceSession session = open()) {
      assertThat(texts(session.read(new SourceQuery(sql)))).isEqualTo(client(sql));
      assertThat(session.warnings()).isEmpty();
    }
  }

  @Test
  void noOtherVariableDiffersFromTheClients() {
    String sql =
        """
        SELECT lower(variable_name) AS name, concat('=', variable_value) AS v
        FROM information_schema.session_variables WHERE variable_value IS NOT NULL
          AND variable_name NOT RLIKE '^rand_seed|^timestamp$|thread_id'
        """;
    List<List<String>> theirs = client(sql);

    assertThat(SourceFixture.read(source, new SourceQuery(sql)))
        .filteredOn(variable -> !theirs.contains(variable) && !variable.get(1).contains("\n"))
        .map(variable -> variable.get(0))
        .containsExactlyInAnyOrder(
            "group_concat_max_len",
            "max_error_count",
            "sql_notes",
            "net_write_timeout",
            "lock_wait_timeout",
            "innodb_lock_wait_timeout",
            "max_statement_time",
            "in_transaction",
            "tx_read_only");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          sql_mode = 'ORACLE'               # ORACLE               # SELECT concat('a', NULL) IS NULL AS v # 1
          sql_mode = 'NO_BACKSLASH_ESCAPES' # NO_BACKSLASH_ESCAPES # SELECT length('\\n') AS v # 1
          sql_select_limit = 0              # sql_select_limit     # SELECT 7 AS v # 7
          group_concat_max_len = 4          # group_concat_max_len # SELECT length(group_concat(d)) AS v FROM digits # 19
          NAMES utf8 COLLATE utf8_bin       # collation_connection # SELECT 'a' = 'A' AS v # 1
          """)
  void anOverrideThatChangesAValueIsNamed(String setting, String name, String sql, String value) {
    atEachLogin("SET " + setting);
    try (SourceSession session = open()) {
      assertThat(texts(session.read(new SourceQuery(sql))))
          .containsExactly(List.of(value))
          .isNotEqualTo(client(sql));
      assertThat(session.warnings())
          .map(BuildWarning::message)
          .singleElement()
          .asString()
          .contains(name);
    }
  }

  @Test
  void aCharColumnArrivesWithoutItsPaddingInAnyMode() {
    atEachLogin("SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'");

    assertThat(read("SELECT code FROM punch")).containsOnly(List.of("a"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT at FROM punch ORDER BY id",
        "SELECT at FROM shift ORDER BY id LIMIT 100",
        "SELECT /*!40001 SQL_NO_CACHE */ DISTINCT at FROM punch ORDER BY id",
        "SELECT SQL_NO_CACHE max(at) FROM shift GROUP BY id",
        "SELECT coalesce(at, at) AS `a``t` FROM punch ORDER BY id OFFSET 0 ROWS",
        "WITH p AS (SELECT * FROM punch) SELECT at FROM p WHERE id < 9 UNION ALL SELECT at FROM p WHERE id >= 9"
      })
  void timestampsAreExactInTheHourThatRepeats(String sql) {
    assertThat(read(sql))
        .map(row -> row.get(0))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, PUNCHES).mapToObj(id -> punch(id).toString()).toList());
  }

  @Test
  void theOrderOfAQueryWithATimestampHolds() {
    assertThat(read("SELECT id, at FROM punch WHERE id < 3 ORDER BY -id"))
        .map(row -> row.get(0))
        .containsExactly("2", "1", "0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"+00:00", "+08:00"})
  void aTimestampAsTextIsInUtcAndAZeroOneIsKept(String zone) {
    erp.sql(
        "CREATE OR REPLACE TABLE stamp (v timestamp(2) NULL);"
            + " INSERT INTO stamp VALUES (0), (NULL), (from_unixtime(1.5))");
    atEachLogin("SET sql_mode = 'TRADITIONAL', time_zone = '" + zone + "'");

    assertThat(
            SourceFixture.read(
                source,
                new SourceQuery("SELECT v FROM stamp", null, Map.of("v", ColumnType.STRING))))
        .map(row -> row.get(0))
        .containsExactly("0000-00-00 00:00:00.00", null, "1970-01-01 00:00:01.50");
    assertThat(read("SELECT v FROM stamp WHERE v > ?", Instant.EPOCH))
        .containsExactly(List.of("1970-01-01T00:00:01.500000Z"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"FORCE", "IGNORE"})
  void aCursorMissesNoLaterRowAroundTheHourThatRepeats(String index) {
    String sql = "SELECT id FROM punch " + index + " INDEX (at) WHERE at > ?";
    for (int id = 0; id < PUNCHES; id++) {
      List<Integer> ids =
          read(sql, punch(id)).stream().map(row -> Integer.valueOf(row.get(0))).toList();

      assertThat(ids).containsAll(IntStream.range(id + 1, PUNCHES).boxed().toList());
      // No more than the hour's three punches are read again.
      assertThat(ids).hasSizeLessThan(PUNCHES - id + 3);
    }
  }

  @Test
  void theWallClockIsTheSessions() {
    atEachLogin("SET time_zone = '-03:30'");
    try (SourceSession session = open()) {
      var clock = session.clock();

      assertThat(clock.wallClock())
          .isEqualTo(LocalDateTime.ofInstant(clock.now(), ZoneId.of("-03:30")));
    }
  }

  @Test
  void aFailingInitConnectBlamesNeitherThePasswordNorThePort() {
    atEachLogin("SELECT * FROM missing");

    CulvertException failure = failure(() -> read("SELECT 1 AS n"));

    assertThat(failure.code()).isNotEqualTo(ErrorCode.SOURCE_LOGIN_FAILED);
    assertThat(failure.failure().hint()).contains("log").doesNotContain("port");
  }

  private static Instant punch(int id) {
    return FIRST_PUNCH.plusSeconds(1200L * id);
  }

  private void atEachLogin(String statement) {
    erp.sql("SET GLOBAL init_connect = \"" + statement + "\"");
  }

  private SourceSession open() {
    return SourceFixture.open(source, SourceFixture.options());
  }

  private List<List<String>> read(String sql) {
    return SourceFixture.read(source, new SourceQuery(sql));
  }

  private List<List<String>> read(String sql, Instant cursor) {
    return SourceFixture.read(
        source, new SourceQuery(sql, new CursorValue.Moment(cursor), Map.of()));
  }

  private List<List<String>> client(String sql) {
    return Program.of(
            List.of("mariadb", "--no-defaults", "-h127.0.0.1", "-P" + server.port(), "-u" + READER),
            List.of("--default-character-set=utf8mb4", "--batch", "--skip-column-names"),
            List.of("-e", sql, erp.database))
        .env("MYSQL_PWD", PASSWORD)
        .run()
        .succeeded()
        .lines()
        .map(line -> Arrays.asList(line.split("\t", -1)))
        .toList();
  }
}
