package dev.culvert.worker.builds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.builds.BuildStatus;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.testing.PostgresServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BuildLoopTest {
  private static final Database DATABASE = Database.open(PostgresServer.shared().newStoreUrl());
  private static final Caller ADMIN = new Caller("admin", Role.ADMIN, null);

  private final Scope scope =
      new Scope(ADMIN, DATABASE.query(h -> Ontologies.create(h, ADMIN, "o" + UUID.randomUUID())));
  private final AtomicInteger attempts = new AtomicInteger();
  private BuildLoop loop;
  private String rid;

  interface Attempt {
    void run(BuildRun run, int number) throws Exception;
  }

  @BeforeEach
  void queueABuild() {
    DATABASE.execute(h -> h.execute("DROP TABLE IF EXISTS done; CREATE TABLE done (what text)"));
    Resource target = define("first");
    rid = DATABASE.query(h -> BuildQueue.request(h, target, Trigger.MANUAL, false)).rid();
  }

  @AfterEach
  void stop() {
    loop.close();
  }

  @Test
  void aLostConnectionIsReadThreeTimesAtMost() {
    start(
        (run, number) -> {
          run.startReading();
          throw CulvertException.retryable(ErrorCode.CONNECTION_LOST, "cut", "wait", null);
        });
    assertThat(ended().error().code()).isEqualTo(ErrorCode.CONNECTION_LOST);
    assertThat(attempts).hasValue(3);
  }

  @Test
  void aBuildOfTheOldDefinitionStartsAgainWithTheNew() {
    start(
        (run, number) -> {
          if (number == 1) {
            define("second");
          }
          commit(run, run.target().definition(String.class));
        });
    assertThat(ended().status()).isEqualTo(BuildStatus.SUCCEEDED);
    assertThat(committed()).containsExactly("second");
  }

  @Test
  void aWorkerWhoseBuildWasTakenOverCommitsNothing() {
    start(
        (run, number) -> {
          if (number == 1) {
            DATABASE.execute(
                h -> h.execute("UPDATE build SET claims = claims + 1, lease_until = now()"));
          }
          commit(run, "attempt " + number);
        });
    assertThat(ended().status()).isEqualTo(BuildStatus.SUCCEEDED);
    assertThat(committed()).containsExactly("attempt 2");
  }

  @Test
  void cancelBreaksABlockedCall() {
    start((run, number) -> block(run));
    await().atMost(Duration.ofMinutes(1)).until(() -> attempts.get() == 1);
    DATABASE.query(h -> BuildQueue.cancel(h, scope.ontologyRid(), rid));
    assertThat(ended().status()).isEqualTo(BuildStatus.CANCELLED);
  }

  @Test
  void aTimeLimitFailsTheBuildForItsOwnReason() {
    Failure late = new Failure(ErrorCode.TIMEOUT, "too slow", "hurry");
    start(
        (run, number) -> {
          run.limitTime(Duration.ofMillis(1), late);
          block(run);
        });
    assertThat(ended().error()).isEqualTo(late);
  }

  @Test
  void aWorkerThatShutsDownLeavesItsBuildToTheNext() {
    start((run, number) -> block(run));
    await().atMost(Duration.ofMinutes(1)).until(() -> attempts.get() == 1);
    loop.close();
    start((run, number) -> commit(run, "next"));
    assertThat(ended().status()).isEqualTo(BuildStatus.SUCCEEDED);
    assertThat(committed()).containsExactly("next");
  }

  @Test
  void anotherOntologysBuildRunsWhileSlowBuildsFillTheWorker() {
    start(
        (run, number) -> {
          if (number == 1) {
            block(run);
          }
          commit(run, run.target().apiName());
        });
    await().atMost(Duration.ofMinutes(1)).until(() -> attempts.get() == 1);
    queue(scope, "same");
    queue(new Scope(ADMIN, DATABASE.query(h -> Ontologies.create(h, ADMIN, "other"))), "other");
    await().atMost(Duration.ofMinutes(1)).until(() -> !committed().isEmpty());
    assertThat(committed()).containsExactly("other");

    DATABASE.query(h -> BuildQueue.cancel(h, scope.ontologyRid(), rid));
    await().atMost(Duration.ofMinutes(1)).until(() -> committed().contains("same"));
  }

  private static void queue(Scope owner, String name) {
    DATABASE.useTransaction(
        h ->
            BuildQueue.request(
                h,
                Resources.put(h, owner, ResourceKind.IMPORT, name, name).resource(),
                Trigger.MANUAL,
                false));
  }

  private void start(Attempt attempt) {
    BuildRunner runner =
        new BuildRunner() {
          @Override
          public void run(BuildRun run) throws Exception {
            attempt.run(run, attempts.incrementAndGet());
          }

          @Override
          public int slots() {
            return 1;
          }
        };
    loop =
        BuildLoop.start(
            DATABASE, Limits.DEFAULTS, RetryRule.STANDARD, Map.of(BuildKind.IMPORT, runner));
  }

  private static void block(BuildRun run) throws Exception {
    CountDownLatch broken = new CountDownLatch(1);
    run.stop().onStop(broken::countDown);
    broken.await();
    throw new IOException("socket closed");
  }

  private static void commit(BuildRun run, String what) {
    run.commit(
        handle -> {
          handle.execute("INSERT INTO done VALUES (?)", what);
          return BuildResult.NONE;
        });
  }

  private Resource define(String definition) {
    return DATABASE.inTransaction(
        h -> Resources.put(h, scope, ResourceKind.IMPORT, "orders", definition).resource());
  }

  private Build ended() {
    return await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> DATABASE.query(h -> Builds.get(h, scope.ontologyRid(), rid)),
            build -> build.status().hasEnded());
  }

  private static List<String> committed() {
    return DATABASE.query(h -> h.select("SELECT what FROM done").mapTo(String.class).list());
  }
}
