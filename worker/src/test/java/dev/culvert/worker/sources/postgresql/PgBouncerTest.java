package dev.culvert.worker.sources.postgresql;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;
import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static dev.culvert.worker.sources.suite.SourceFixture.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.PgBouncer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.StopChecks;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** In transaction mode, with one server connection that every client gets in turn. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PgBouncerTest {
  private static final String STATE =
      """
      SELECT pg_backend_pid(), (SELECT count(*) FROM pg_prepared_statements),
        string_agg(name || '=' || setting, ',' ORDER BY name) FROM pg_settings
      """;

  private final SourceFixture erp = new PostgresFixture();
  private PgBouncer pooler;
  private int port;

  @BeforeAll
  void start() throws IOException {
    pooler =
        new PgBouncer(erp.server, erp.database, "pool_mode = transaction", "default_pool_size = 1");
    port = pooler.port();
  }

  @AfterAll
  void stop() {
    pooler.close();
  }

  @Test
  void aReadLeavesNothingForTheNextClient() {
    erp.sql(
        "CREATE SCHEMA sales; CREATE TABLE sales.orders AS SELECT generate_series(1, 3000) AS n");
    String before = nextClient().run().succeeded();

    for (String binary : List.of("true", "false")) {
      String url = erp.url() + "?currentSchema=sales&binaryTransfer=" + binary;
      assertThat(
              read(erp.source(url, USER, PASSWORD, port), new SourceQuery("SELECT * FROM orders")))
          .hasSize(3000);
    }

    assertThat(nextClient().run().succeeded()).isEqualTo(before);
  }

  @Test
  void aQueryMeansWhatItDoesToTheNextClient() {
    String sql =
        "SELECT to_char(date '04/03/2025' + interval '0', 'MM-DD OF') || current_setting('TimeZone') AS v";

    assertThat(read(erp.source(port), new SourceQuery(sql)).get(0).get(0))
        .startsWith("03-04")
        .isEqualTo(nextClient().input(sql).run().succeeded().strip());
  }

  @Test
  void aDatabaseThatIsAwayBehindItIsNoWrongPassword() throws IOException {
    try (PgBouncer orphan = new PgBouncer(erp.server, "away", "client_login_timeout = 1")) {
      String url = erp.server.url(SourceFixture.HOST, 1, "away");
      SourceConfig source = erp.source(url, USER, PASSWORD, orphan.port());

      CulvertException failure = failure(() -> read(source, new SourceQuery("SELECT 1 AS n")));

      assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_UNREACHABLE);
      assertThat(failure.failure().hint()).doesNotContain("port");
    }
  }

  @Test
  void cancelReachesTheServer() {
    try (SourceSession session = SourceFixture.open(erp.source(port), SourceFixture.options())) {
      SourceQuery slow = new SourceQuery(erp.slowQuery("pooled"));
      var end = StopChecks.inBackground(() -> SourceFixture.texts(session.read(slow)));
      await().atMost(StopChecks.PATIENCE).until(() -> !erp.running("pooled").isEmpty());

      session.cancel();

      assertThat(end.join().code()).isEqualTo(ErrorCode.CANCELLED);
      await().atMost(StopChecks.PATIENCE).until(() -> erp.running("pooled").isEmpty());
    }
  }

  @Test
  void onlyAWrongPasswordIsAFailedLogin() {
    SourceConfig wrongPassword = erp.source(erp.url(), USER, "wrong", port);
    SourceConfig wrongDatabase = erp.source(erp.url() + "x", USER, PASSWORD, port);

    assertThat(List.of(wrongPassword, wrongDatabase))
        .map(source -> failure(() -> read(source, new SourceQuery("SELECT 1 AS n"))).code())
        .containsExactly(ErrorCode.SOURCE_LOGIN_FAILED, ErrorCode.SOURCE_UNREACHABLE);
  }

  private Program nextClient() {
    return Program.of(
            PostgresServer.program("psql"),
            "-XAt",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-U",
            USER,
            erp.database)
        .env("PGPASSWORD", PASSWORD)
        .input(STATE);
  }
}
