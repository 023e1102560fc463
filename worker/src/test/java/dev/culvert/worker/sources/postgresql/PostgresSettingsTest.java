package dev.culvert.worker.sources.postgresql;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;
import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static dev.culvert.worker.sources.suite.SourceFixture.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.store.builds.BuildWarning;
import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.StopChecks;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query means what it does in psql, on a server that speaks German and reads years first. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresSettingsTest {
  private static final String DATE = "SELECT to_char(date '04/03/05', 'YYYY-MM-DD') AS v";

  private final PostgresServer server =
      PostgresServer.startUnder(
          List.of("env", "LANGUAGE=de"), "lc_messages=C.UTF-8", "datestyle=ISO,YMD");
  private final String database = server.createDatabase();

  @AfterEach
  void reset() {
    server.sql("postgres", "DELETE FROM pg_db_role_setting");
  }

  @AfterAll
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ROLE postgres              | ISO, DMY | 2004-03-05
          DATABASE %2$s              | ISO, DMY | 2005-03-04
          ROLE %1$s                  | MDY      | 2005-04-03
          ROLE %1$s IN DATABASE %2$s | German   | 2005-03-04
          ROLE ALL                   | SQL, DMY | 2005-03-04
          """)
  void theOrderOfADateIsThatOfTheServerDatabaseOrRole(String whose, String style, String date) {
    server.sql(
        database,
        "ALTER %s SET DateStyle = '%s'".formatted(whose.formatted(USER, database), style));

    for (String url : List.of(database, database + "?binaryTransfer=false")) {
      assertThat(SourceFixture.read(source(url), new SourceQuery(DATE + ", date '04/03/05' AS d")))
          .containsExactly(List.of(date, date));
    }
    assertThat(psql(DATE)).isEqualTo(date);
  }

  @Test
  void noOtherSettingDiffersFromThatOfPsql() {
    set("TimeZone = 'America/Lima'");
    set("search_path = sales");
    set("lc_time = 'POSIX'");
    set("transform_null_equals = on");
    String sql = "SELECT name || '=' || setting AS v FROM pg_settings";
    List<String> theirs = psql(sql).lines().toList();
    try (SourceSession session = open(database)) {
      assertThat(texts(session.read(new SourceQuery(sql))))
          .map(row -> row.get(0))
          .filteredOn(setting -> !theirs.contains(setting))
          .map(setting -> setting.substring(0, setting.indexOf('=')))
          .containsExactlyInAnyOrder(
              "application_name",
              "client_connection_check_interval",
              "client_min_messages",
              "extra_float_digits",
              "idle_in_transaction_session_timeout",
              "lock_timeout",
              "statement_timeout",
              "transaction_read_only");
      assertThat(session.warnings()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          DateStyle                   | German   | date '2025-03-04'         | 2025-03-04
          IntervalStyle               | iso_8601 | interval '1 day'          | 1 day
          extra_float_digits          | 0        | 0.1::float8 + 0.2::float8 | 0.30000000000000004
          bytea_output                | escape   | 'a'::bytea                | \\x61
          standard_conforming_strings | off      | length('\\n')              | 2
          gin_fuzzy_search_limit      | 9        | current_setting('gin_fuzzy_search_limit') | 0
          """)
  void anOverrideThatChangesAValueIsNamed(String name, String setting, String value, String text) {
    set(name + " = " + setting);
    String sql = "SELECT (" + value + ")::text AS v";
    try (SourceSession session = open(database)) {
      assertThat(texts(session.read(new SourceQuery(sql)))).containsExactly(List.of(text));
      assertThat(psql(sql)).isNotEqualTo(text);
      assertThat(session.warnings())
          .map(BuildWarning::message)
          .singleElement()
          .asString()
          .contains(name, setting);
    }
  }

  @Test
  void aTimeoutIsKnownInAnyLanguage() {
    set("statement_timeout = '1s'");

    CulvertException failure = failureOf(database, "SELECT pg_sleep(600) AS v");

    assertThat(failure.code()).isEqualTo(ErrorCode.TIMEOUT);
    assertThat(failure.getMessage()).contains("Zeitüberschreitung");
  }

  @Test
  void anAdministratorsCancelIsNoTimeout() {
    try (SourceSession session = open(database)) {
      SourceQuery slow = new SourceQuery("SELECT pg_sleep(600) AS v");
      var end = StopChecks.inBackground(() -> texts(session.read(slow)));
      String cancel =
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
      await().atMost(StopChecks.PATIENCE).until(() -> server.sql(database, cancel).equals("t"));

      assertThat(end.join().code()).isEqualTo(ErrorCode.SOURCE_QUERY_FAILED);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER DATABASE %s ALLOW_CONNECTIONS false",
        "ALTER DATABASE %s CONNECTION LIMIT 0",
        "REVOKE CONNECT ON DATABASE %s FROM PUBLIC",
        "DROP DATABASE %s"
      })
  void aDatabaseThatIsClosedForARestoreIsNoWrongPassword(String closing) {
    String closed = server.createDatabase();
    server.sql(database, closing.formatted(closed));

    CulvertException failure = failureOf(closed, "SELECT 1 AS n");

    assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_UNREACHABLE);
    assertThat(failure.isRetryable()).isTrue();
  }

  @Test
  void aByteThatTheEncodingLacksNamesItsColumn() {
    server.sql(
        database, "CREATE DATABASE western ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0");
    server.sql(
        "western",
        "CREATE TABLE supplier AS SELECT 1 AS id, 'Köln €' AS town, E'a\\x9db' AS remark");

    for (String url : List.of("western", "western?binaryTransfer=false")) {
      CulvertException failure = failureOf(url, "SELECT * FROM supplier");

      assertThat(failure.code()).isEqualTo(ErrorCode.VALUE_NOT_REPRESENTABLE);
      assertThat(failure.getMessage()).contains("column \"remark\"", "0x9d");
    }
  }

  private void set(String setting) {
    server.sql(database, "ALTER ROLE " + USER + " SET " + setting);
  }

  private SourceConfig source(String path) {
    String url = server.url(SourceFixture.HOST, server.port(), path);
    return new SourceConfig(
        "erp", url, USER, PASSWORD, TlsChoice.OFF, null, SourceFixture.direct(server.port()));
  }

  private SourceSession open(String path) {
    return SourceFixture.open(source(path), SourceFixture.options());
  }

  private CulvertException failureOf(String path, String sql) {
    return failure(() -> SourceFixture.read(source(path), new SourceQuery(sql)));
  }

  private String psql(String sql) {
    return Program.of(
            PostgresServer.program("psql"),
            List.of("-XAt", "-h", "127.0.0.1", "-p", server.port(), "-U", USER, database))
        .env("PGPASSWORD", PASSWORD)
        .env("PGCLIENTENCODING", "UTF8")
        .input(sql)
        .run()
        .succeeded()
        .strip();
  }
}
