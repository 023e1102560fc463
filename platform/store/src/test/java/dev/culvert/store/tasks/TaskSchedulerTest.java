package dev.culvert.store.tasks;

import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Faults;
import dev.culvert.store.limits.Limits;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.PostgresServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TaskSchedulerTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Limits SHORT_LEASE = Limits.of(Map.of("lease-seconds", 3L));
  private static final Limits LONG_LEASE = Limits.of(Map.of("lease-seconds", 3600L));
  private static final PostgresServer POSTGRES = PostgresServer.shared();
  private static final String URL = POSTGRES.newStoreUrl();
  private static final Database DATABASE = Database.open(URL);

  private final String name = "count " + UUID.randomUUID();

  @BeforeEach
  void clear() {
    DATABASE.execute(
        h -> {
          h.execute("CREATE TABLE IF NOT EXISTS step (n integer, who text)");
          h.execute("DELETE FROM step");
        });
  }

  @AfterAll
  static void close() {
    DATABASE.close();
  }

  @Test
  void oneOfTwoHoldsItCommitsAtEachNotificationAndHandsItOverWhenItStops() {
    try (Database other = Database.open(URL);
        TaskScheduler standby = scheduler(other, LONG_LEASE, counting("b"))) {
      try (TaskScheduler first = scheduler(DATABASE, LONG_LEASE, counting("a")).start()) {
        until(() -> !steps().isEmpty());
        standby.runIfDue(counting("b"));
        standby.start();
        int before = steps().size();
        DATABASE.execute(h -> Notifications.send(h, "test"));
        until(() -> steps().size() > before);
        assertThat(steps()).containsOnly("a");
      }
      until(() -> steps().contains("b"));
    }
    assertEachStepOnce();
  }

  @Test
  void twoThatRaceForShortRunsNeverOverlap() {
    try (Database other = Database.open(URL)) {
      CompletableFuture<Void> rival = runAsync(() -> runShort(other));
      runShort(DATABASE);
      rival.join();
    }
    assertThat(steps()).hasSizeGreaterThanOrEqualTo(100);
    assertEachStepOnce();
  }

  private void runShort(Database database) {
    LeasedTask task = task(lease -> lease.commit(h -> count(h, "any")));
    try (TaskScheduler scheduler = scheduler(database, LONG_LEASE, task)) {
      while (steps().size() < 100) {
        scheduler.runIfDue(task);
      }
    }
  }

  @Test
  void aFrozenHolderIsTakenOverAfterTheLeaseTimeAndThenCommitsNothing() {
    CompletableFuture<Void> holding = new CompletableFuture<>();
    CompletableFuture<Void> thawed = new CompletableFuture<>();
    CompletableFuture<Throwable> late = new CompletableFuture<>();
    LeasedTask freezing =
        task(
            lease -> {
              holding.complete(null);
              thawed.join();
              late.complete(catchThrowable(() -> lease.commit(h -> count(h, "late"))));
            });
    // Its sessions outlive the lease, so that only the lease stands in its way.
    Limits patient = Limits.of(Map.of("silence-seconds", 3600L));
    try (FaultProxy link = new FaultProxy(POSTGRES.port());
        Database away = Database.open(through(link), patient);
        TaskScheduler frozen = scheduler(away, SHORT_LEASE, freezing).start();
        TaskScheduler standby = scheduler(DATABASE, SHORT_LEASE, counting("b"))) {
      until(holding::isDone);
      link.stall();
      standby.start();
      until(() -> steps().contains("b"));
      link.heal();
      thawed.complete(null);
      until(late::isDone);
      assertThat(Faults.explain(late.join()).code()).isEqualTo(ErrorCode.CANCELLED);
      assertThat(steps()).containsOnly("b");
    }
  }

  @Test
  void aHolderThatDiesIsTakenOverWithoutWaitingForTheLeaseTime() {
    try (Database doomed = Database.open(URL)) {
      assertThat(doomed.query(h -> new TaskRows(HOUR).claim(h, name)).isPresent()).isTrue();
    }
    try (TaskScheduler standby = scheduler(DATABASE, LONG_LEASE, counting("b")).start()) {
      until(() -> steps().contains("b"));
    }
  }

  @Test
  void afterACommitWhoseReplyIsLostTheNextRunGoesOnFromWhatIsStored() {
    DATABASE.execute(
        h -> {
          h.execute(
              """
              CREATE FUNCTION wait_for_test() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END'
              """);
          h.execute(
              """
              CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON step INITIALLY DEFERRED FOR EACH ROW
              WHEN (NEW.who = 'in doubt') EXECUTE FUNCTION wait_for_test()
              """);
        });
    LeasedTask once = task(lease -> lease.commit(h -> count(h, "next")));
    try (FaultProxy link = new FaultProxy(POSTGRES.port());
        Database away = Database.open(through(link));
        Handle obstacle = DATABASE.openHandle();
        TaskScheduler first = scheduler(away, SHORT_LEASE, counting("in doubt"));
        TaskScheduler next = scheduler(DATABASE, SHORT_LEASE, once)) {
      obstacle.begin().execute("SELECT pg_advisory_xact_lock(1)");
      first.start();
      until(
          () ->
              number(
                      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")
                  == 1);
      link.refuse();
      link.cut();

      until(
          () ->
              !DATABASE
                  .query(h -> new TaskRows(Duration.ofSeconds(3)).free(h, List.of(name)))
                  .isEmpty());
      next.runIfDue(once);
      assertThat(steps()).as("while the commit is in doubt").isEmpty();

      obstacle.rollback();
      until(() -> !steps().isEmpty());
      next.start();
      until(() -> steps().contains("next"));
      link.heal();
    }
    assertThat(steps()).startsWith("in doubt");
    assertEachStepOnce();
  }

  @Test
  void failuresInARowPutTheNextRunOffUntilOneCommitsOrSucceeds() {
    AtomicInteger runs = new AtomicInteger();
    LeasedTask task =
        new LeasedTask(
            name,
            HOUR.multipliedBy(10),
            HOUR::multipliedBy,
            lease -> {
              int run = runs.incrementAndGet();
              if (run == 3) {
                lease.commit(h -> count(h, "a"));
              }
              if (run != 4) {
                throw new IllegalStateException("on purpose");
              }
            });
    List<Integer> hours = new ArrayList<>();
    try (TaskScheduler scheduler = scheduler(DATABASE, LONG_LEASE, task)) {
      for (int i = 1; i <= 5; i++) {
        scheduler.runIfDue(task);
        scheduler.runIfDue(task);
        assertThat(runs).hasValue(i);
        hours.add(
            number(
                "SELECT round(extract(epoch FROM due_at - now()) / 3600) FROM task WHERE name = ?",
                name));
        DATABASE.execute(h -> h.execute("UPDATE task SET due_at = now() WHERE name = ?", name));
      }
    }
    assertThat(hours).containsExactly(1, 2, 1, 10, 1);
  }

  @Test
  void aTaskThatNobodyRunsIsForgottenButNotOneThatHasRunForLong() {
    DATABASE.execute(
        h -> {
          h.execute("INSERT INTO task (name) VALUES ('of a deleted stream')");
          new TaskRows(HOUR).claim(h, name);
          h.execute("UPDATE task SET due_at = now() - interval '2 days'");
          TaskScheduler.forgetUnused(h);
          assertThat(h.select("SELECT name FROM task").mapTo(String.class).list())
              .containsExactly(name);
        });
  }

  private LeasedTask counting(String who) {
    return task(
        lease -> {
          do {
            lease.commit(h -> count(h, who));
          } while (lease.awaitNext(HOUR));
        });
  }

  private LeasedTask task(LeasedTask.Work work) {
    return new LeasedTask(name, Duration.ZERO, failures -> Duration.ZERO, work);
  }

  private static TaskScheduler scheduler(Database database, Limits limits, LeasedTask task) {
    return new TaskScheduler(database, limits, "test", 1, () -> List.of(task));
  }

  /** Two that did this at once would store one number twice. */
  private static void count(Handle handle, String who) {
    handle.execute("INSERT INTO step SELECT count(*), ? FROM step", who);
  }

  private static List<String> steps() {
    return DATABASE.query(
        h -> h.select("SELECT who FROM step ORDER BY n").mapTo(String.class).list());
  }

  private static void assertEachStepOnce() {
    List<Integer> numbers =
        DATABASE.query(h -> h.select("SELECT n FROM step ORDER BY n").mapTo(Integer.class).list());
    assertThat(numbers).isEqualTo(IntStream.range(0, numbers.size()).boxed().toList());
  }

  private static int number(String sql, Object... arguments) {
    return DATABASE.query(h -> h.select(sql, arguments).mapTo(int.class).one());
  }

  private static String through(FaultProxy link) {
    return URL.replace(":" + POSTGRES.port() + "/", ":" + link.port() + "/");
  }

  private static void until(Callable<Boolean> condition) {
    await().atMost(Duration.ofMinutes(1)).until(condition);
  }
}
