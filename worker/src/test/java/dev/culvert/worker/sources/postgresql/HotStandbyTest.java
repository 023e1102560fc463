package dev.culvert.worker.sources.postgresql;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.proto.v1.WireSourceCheck;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.testing.PostgresServer;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.Calls;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.StopChecks;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** A standby that waits for no reader. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HotStandbyTest {
  private final PostgresServer primary = PostgresServer.start();
  private final SourceFixture erp = new PostgresFixture(primary);
  private PostgresServer standby;
  private SourceConfig source;

  @BeforeAll
  void start() {
    erp.sql("CREATE TABLE moves AS SELECT 1 AS n; CREATE TABLE stock AS SELECT 1 AS n");
    standby = primary.startStandby("max_standby_streaming_delay=0");
    source = erp.source(erp.url(), USER, PASSWORD, standby.port());
  }

  @AfterAll
  void stop() {
    standby.close();
    primary.close();
  }

  @Test
  void aCancelledReadMayBeRetried() {
    try (SourceSession session = SourceFixture.open(source, SourceFixture.options())) {
      SourceQuery slow = new SourceQuery("SELECT pg_sleep(600) AS v FROM moves");
      var end = StopChecks.inBackground(() -> SourceFixture.texts(session.read(slow)));
      awaitWaiting("PgSleep");

      erp.sql("TRUNCATE moves");

      assertNamesTheRemedy(end.join());
    }
  }

  @Test
  void soMayOneThatTheStandbyHangsUpOn() {
    try (SourceSession session = SourceFixture.open(source, SourceFixture.options())) {
      String endless =
          "SELECT repeat('x', 1000) AS v, generate_series(1, 1000000000) AS g FROM stock";
      RowCursor rows = new RowCursor(session.read(new SourceQuery(endless)));
      awaitWaiting("ClientWrite");

      erp.sql("TRUNCATE stock");

      assertNamesTheRemedy(
          SourceFixture.failure(
              () -> {
                while (rows.next()) {
                  assertThat(rows.isNull(0)).isFalse();
                }
              }));
    }
  }

  @Test
  void aTestWarnsOfIt() {
    assertThat(new Calls(source).test(false).getChecksList())
        .filteredOn(check -> check.getName().equals("standby"))
        .singleElement()
        .matches(WireSourceCheck::getWarning);
  }

  private void awaitWaiting(String event) {
    String waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = '" + event + "'";
    await().atMost(StopChecks.PATIENCE).until(() -> standby.sql("postgres", waiting).equals("1"));
  }

  private static void assertNamesTheRemedy(CulvertException failure) {
    assertThat(failure.isRetryable()).isTrue();
    assertThat(failure.failure().hint()).contains("hot_standby_feedback");
  }
}
