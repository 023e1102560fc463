package dev.culvert.worker.sources.suite;

import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static dev.culvert.worker.sources.suite.SourceFixture.open;
import static dev.culvert.worker.sources.suite.SourceFixture.options;
import static dev.culvert.worker.sources.suite.SourceFixture.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.FaultProxy;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** However a read ends, its query ends in the source. */
public interface StopChecks {
  /** Far less than a slow query takes by itself. */
  Duration PATIENCE = Duration.ofSeconds(60);

  SourceFixture erp();

  @Test
  default void cancelStopsAQueryThatNamesItsBuild() {
    SessionOptions options = options();
    try (SourceSession session = open(erp().source(), options)) {
      CompletableFuture<CulvertException> end = start(session, "to_cancel");
      assertThat(erp().running("to_cancel")).singleElement().asString().contains(options.rid());

      session.cancel();

      assertThat(end.join().code()).isEqualTo(ErrorCode.CANCELLED);
      awaitEnd("to_cancel");
    }
  }

  @Test
  default void cancelEndsALoginThatHangs() {
    try (FaultProxy network = new FaultProxy(erp().server.port());
        SourceSession session = open(erp().source(network.port()), options())) {
      network.stall();
      CompletableFuture<CulvertException> end = inBackground(session::clock);
      await().atMost(PATIENCE).until(() -> network.connections() > 0);

      session.cancel();

      assertThat(end.join().code()).isEqualTo(ErrorCode.CANCELLED);
    }
  }

  @Test
  default void leavingAReadStopsItsQuery() {
    String endless =
        "SELECT a.n AS to_leave FROM (%1$s) a, (%1$s) b".formatted(erp().series(50_000));
    try (SourceSession session = erp().open()) {
      assertThat(new RowCursor(session.read(new SourceQuery(endless))).next()).isTrue();
    }
    awaitEnd("to_leave");
  }

  @Test
  default void aQueryEndsAtItsTimeout() {
    try (SourceSession session = open(erp().source(), options(Duration.ofSeconds(1)))) {
      SourceQuery slow = new SourceQuery(erp().slowQuery("to_time_out"));

      assertThat(failure(() -> texts(session.read(slow))).code()).isEqualTo(ErrorCode.TIMEOUT);
    }
    awaitEnd("to_time_out");
  }

  @Test
  default void aDeadWorkersQueryIsGoneOnceItsBuildIsTakenUpAgain() {
    SessionOptions options = options();
    try (FaultProxy network = new FaultProxy(erp().server.port());
        SourceSession dead = open(erp().source(network.port()), options);
        SourceSession successor = open(erp().source(), options)) {
      CompletableFuture<CulvertException> end = start(dead, "to_orphan");
      network.refuse();
      network.cut();
      assertThat(end.join().code()).isEqualTo(ErrorCode.CONNECTION_LOST);

      successor.clock();

      awaitEnd("to_orphan");
    }
  }

  /** Returns once the source is running a slow query, with the failure that will end it. */
  default CompletableFuture<CulvertException> start(SourceSession session, String marker) {
    SourceQuery slow = new SourceQuery(erp().slowQuery(marker));
    CompletableFuture<CulvertException> end = inBackground(() -> texts(session.read(slow)));
    await().atMost(PATIENCE).until(() -> end.isDone() || !erp().running(marker).isEmpty());
    assertThat(end).isNotDone();
    return end;
  }

  default void awaitEnd(String marker) {
    await().pollDelay(Duration.ZERO).atMost(PATIENCE).until(() -> erp().running(marker).isEmpty());
  }

  static CompletableFuture<CulvertException> inBackground(Runnable failing) {
    return CompletableFuture.supplyAsync(() -> failure(failing), task -> new Thread(task).start());
  }
}
