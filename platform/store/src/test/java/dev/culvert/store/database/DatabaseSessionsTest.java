package dev.culvert.store.database;

import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Faults;
import dev.culvert.store.limits.Limits;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;

class DatabaseSessionsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Limits QUICK = Limits.of(Map.of("silence-seconds", 5L));

  private final PostgresServer postgres = PostgresServer.shared();
  private final String url = postgres.newStoreUrl();

  /** The cases share one wait for the silence to be long enough. */
  @Test
  void aDeadLinkHoldsNeitherLocksNorThreadsAndALiveProcessIsLeftAlone() {
    // The process with the stranded link has a database to itself, so no other can clear up.
    String ownUrl = postgres.newStoreUrl();
    try (FaultProxy stalled = new FaultProxy(postgres.port());
        FaultProxy stranded = new FaultProxy(postgres.port());
        Database live = Database.open(url + "&ApplicationName=mine", QUICK);
        Database bystander = Database.open(url, QUICK);
        Database away = Database.open(through(stalled, url), QUICK);
        Database alone = Database.open(through(stranded, ownUrl), QUICK);
        Handle patient = lock(live, 1)) {
      Handle lostAway = lock(away, 2);
      Handle lostAlone = lock(alone, 3);
      awaitListeners(bystander, 3);
      awaitListeners(alone, 1);
      stalled.stall();
      stranded.strand();
      List<CompletableFuture<Void>> waiting =
          List.of(
              runAsync(lostAway::commit, work -> new Thread(work).start()),
              runAsync(lostAlone::commit, work -> new Thread(work).start()));

      for (CompletableFuture<Void> commit : waiting) {
        await().atMost(PATIENCE).until(commit::isDone);
        assertThat(Faults.explain(catchThrowable(commit::join)).code())
            .isEqualTo(ErrorCode.UNAVAILABLE);
      }
      await().atMost(PATIENCE).until(() -> isFree(bystander, 2));
      await().atMost(PATIENCE).ignoreExceptions().until(() -> isFree(alone, 3));
      assertThat(isFree(bystander, 1)).isFalse();
      patient.commit();

      stalled.heal();
      try (Notifications.Watch news = away.notifications().watch("news")) {
        await().atMost(PATIENCE).ignoreExceptions().until(() -> isFree(away, 1));
        awaitListeners(bystander, 3);
        bystander.execute(handle -> Notifications.send(handle, "news"));
        await().atMost(PATIENCE).until(() -> news.await(Duration.ZERO));
      }
    }
  }

  @Test
  void aSessionThatIsUsedAgainAfterItBrokeIsAnOutageToo() {
    try (Database database = Database.open(url);
        Handle handle = database.openHandle()) {
      for (String sql : List.of("SELECT pg_terminate_backend(pg_backend_pid())", "SELECT 1")) {
        assertThat(Faults.explain(catchThrowable(() -> handle.execute(sql))).code())
            .isEqualTo(ErrorCode.UNAVAILABLE);
      }
    }
  }

  private String through(FaultProxy link, String direct) {
    return direct.replace(":" + postgres.port() + "/", ":" + link.port() + "/");
  }

  private static Handle lock(Database database, int key) {
    Handle handle = database.openHandle().begin();
    handle.execute("SELECT pg_advisory_xact_lock(?)", key);
    return handle;
  }

  private static boolean isFree(Database database, int key) {
    return database.query(
        handle ->
            handle.select("SELECT pg_try_advisory_xact_lock(?)", key).mapTo(boolean.class).one());
  }

  private static void awaitListeners(Database database, int count) {
    String beating =
        """
        SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND query LIKE 'SELECT application_name,%'
          AND application_name LIKE 'culvert process %'
        """;
    await()
        .atMost(PATIENCE)
        .until(
            () -> database.query(handle -> handle.select(beating).mapTo(int.class).one()) == count);
  }
}
