package dev.culvert.server.objects;

import dev.culvert.objects.types.TypeState;
import dev.culvert.server.freshness.Readers;
import dev.culvert.server.freshness.Refresh;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Resource;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jdbi.v3.core.Handle;

/** The one place that says whether a type is up to date, and that hears of its readers. */
public final class Freshness {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);

  private final Readers readers;

  public Freshness(Database database) {
    readers = new Readers(database, LONGEST_WAIT);
  }

  /**
   * Comes before every read, outside any transaction, and every few seconds for a subscription.
   *
   * @param fresh whether to wait, on this thread, for the steps that lag
   */
  void beforeRead(Resource type, boolean fresh) throws InterruptedException {
    if (!fresh) {
      readers.note(type);
      return;
    }
    try {
      whenFresh(type).get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The same wait without a thread. What follows it must move to a thread of its own. */
  CompletableFuture<?> whenFresh(Resource type) {
    return readers.whenFresh(type);
  }

  /** In a read, the handle sees the same moment as the objects that this goes with. */
  SyncStatus status(Handle handle, TypeState type) {
    Refresh.Standing standing = Refresh.standing(handle, type.rid());
    return new SyncStatus(
        type.syncedAt(),
        standing.sourcesReadAt(),
        standing.stale(),
        standing.troubles().stream().findFirst().orElse(null));
  }
}
