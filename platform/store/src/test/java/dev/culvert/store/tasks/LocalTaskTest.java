package dev.culvert.store.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import dev.culvert.testing.PostgresServer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LocalTaskTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final AtomicInteger steps = new AtomicInteger();

  @Test
  void itGoesOnAfterAFailure() {
    Runnable failing =
        () -> {
          throw new IllegalStateException("failure " + steps.incrementAndGet());
        };
    try (LocalTask task = LocalTask.every(Duration.ofMillis(1), "fail", failing)) {
      await().atMost(PATIENCE).until(() -> steps.get() > 3);
    }
  }

  @Test
  void aNotificationHasItDrainItsQueueButDoesNotHastenARetry() {
    AtomicInteger queued = new AtomicInteger(3);
    LocalTask.Step step =
        () -> {
          if (queued.get() == 0) {
            return false;
          }
          if (steps.incrementAndGet() > 5) {
            throw new IllegalStateException("on purpose");
          }
          return queued.decrementAndGet() > 0;
        };
    try (Database database = Database.open(PostgresServer.shared().newStoreUrl());
        LocalTask task =
            new LocalTask("drain", Duration.ofHours(1), step)
                .start(database.notifications(), "queue")) {
      await().atMost(PATIENCE).until(() -> queued.get() == 0);
      queued.set(10);
      database.execute(handle -> Notifications.send(handle, "queue"));
      await().atMost(PATIENCE).until(() -> steps.get() == 6);
      task.wake();
      await().during(Duration.ofMillis(200)).atMost(PATIENCE).until(() -> steps.get() == 6);
    }
    assertThat(queued).hasValue(8);
  }
}
