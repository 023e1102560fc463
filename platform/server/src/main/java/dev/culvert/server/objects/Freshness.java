package dev.culvert.server.objects;

import dev.culvert.objects.types.TypeState;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.resources.Resource;
import java.time.Duration;
import org.jdbi.v3.core.Handle;

/**
 * The one place that says whether a type is up to date, and that hears of its readers. It goes by
 * the type's own syncs.
 */
public final class Freshness {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

  private final Database database;

  public Freshness(Database database) {
    this.database = database;
  }

  /**
   * Comes before every read, outside any transaction, and every few seconds for a subscription.
   *
   * @param fresh whether the reader wants to wait for the work that is under way
   */
  void beforeRead(Resource type, boolean fresh) throws InterruptedException {
    if (!fresh) {
      return;
    }
    long start = System.nanoTime();
    try (Notifications.Watch builds = database.notifications().watch(Builds.TOPIC)) {
      while (System.nanoTime() - start < LONGEST_WAIT.toNanos() && isSyncing(type)) {
        builds.await(LOOK_AGAIN);
      }
    }
  }

  /** In a read, the handle sees the same moment as the objects that this goes with. */
  SyncStatus status(Handle handle, TypeState type) {
    return SyncStatus.of(handle, type);
  }

  private boolean isSyncing(Resource type) {
    return database.query(handle -> Builds.of(handle, type.rid(), 2)).stream()
        .anyMatch(build -> !build.status().hasEnded());
  }
}
