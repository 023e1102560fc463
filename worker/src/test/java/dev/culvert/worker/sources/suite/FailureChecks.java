package dev.culvert.worker.sources.suite;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;
import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static dev.culvert.worker.sources.suite.SourceFixture.open;
import static dev.culvert.worker.sources.suite.SourceFixture.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Each failure has its code and next step, and says whether a retry can help. */
public interface FailureChecks {
  SourceQuery ONE = new SourceQuery("SELECT 1 AS n");

  SourceFixture erp();

  @Test
  default void aWrongPasswordIsTriedOnceAndNotShown() {
    try (FaultProxy network = new FaultProxy(erp().server.port())) {
      SourceConfig source = erp().source(erp().url(), USER, "not-the-one", network.port());

      CulvertException failure = failure(() -> read(source, ONE));

      assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_LOGIN_FAILED);
      assertThat(failure.isRetryable()).isFalse();
      assertThat(failure.failure().hint()).contains("connectivity secret erp Password");
      assertThat(failure.failure().toString()).contains(USER).doesNotContain("not-the-one");
      assertThat(network.connections()).isEqualTo(1);
    }
  }

  @Test
  default void aMissingDatabaseIsNamedAndIsNoWrongPassword() {
    String url = erp().server.url(SourceFixture.HOST, 1, "nowhere");

    CulvertException failure =
        failure(() -> read(erp().source(url, USER, PASSWORD, erp().server.port()), ONE));

    assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_UNREACHABLE);
    assertThat(failure.isRetryable()).isTrue();
    assertThat(failure.getMessage()).contains("nowhere");
    assertThat(failure.failure().hint()).contains("url");
  }

  @Test
  default void aClosedPortIsUnreachable() {
    CulvertException failure = failure(() -> read(erp().source(Scratch.freePort()), ONE));

    assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_UNREACHABLE);
  }

  @Test
  default void aMissingTableIsNamed() {
    CulvertException failure = failure(() -> erp().read("SELECT * FROM no_such_table"));

    assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_QUERY_FAILED);
    assertThat(failure.getMessage()).contains("no_such_table");
    assertThat(failure.isRetryable()).isFalse();
  }

  @Test
  default void aConnectionCutAnywhereIsNeverAShortResult() {
    SourceQuery query = new SourceQuery(erp().series(50_000));
    for (int bytes : new int[] {20, 100_000}) {
      try (FaultProxy network = new FaultProxy(erp().server.port())) {
        network.cutAfter(bytes);

        CulvertException failure = failure(() -> read(erp().source(network.port()), query));

        assertThat(failure.code()).as("%s", failure).isEqualTo(ErrorCode.CONNECTION_LOST);
        assertThat(failure.isRetryable()).isTrue();
      }
    }
  }

  @Test
  default void aWriteIsRefusedBeforeTheSourceIsDialled() {
    try (FaultProxy network = new FaultProxy(erp().server.port())) {
      SourceQuery write = new SourceQuery("SELECT 1 AS n; COMMIT; DELETE FROM ledger");

      CulvertException failure = failure(() -> read(erp().source(network.port()), write));

      assertThat(failure.code()).isEqualTo(ErrorCode.QUERY_NOT_READ_ONLY);
      assertThat(network.connections()).isZero();
    }
  }

  @Test
  default void aReadGivesWayToALock() throws SQLException {
    erp().sql("CREATE TABLE busy (id integer); INSERT INTO busy VALUES (1)");
    SessionOptions impatient =
        new SessionOptions("impatient", Duration.ofMinutes(3), Duration.ofMillis(200), 10, 100);
    try (Connection writer = erp().neighbour();
        SourceSession session = open(erp().source(), impatient)) {
      writer.setAutoCommit(false);
      writer.createStatement().execute(erp().lock("busy"));

      CulvertException failure =
          failure(() -> SourceFixture.texts(session.read(new SourceQuery("SELECT * FROM busy"))));

      assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_QUERY_FAILED);
      assertThat(failure.getMessage()).contains("waiting for a lock");
    }
  }
}
