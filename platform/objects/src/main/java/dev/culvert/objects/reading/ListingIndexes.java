package dev.culvert.objects.reading;

import dev.culvert.objects.types.TypeState;
import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.database.Database;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Indexes a large type's properties as listings come to filter by them, in the background and
 * without stopping writers. Indexing them all beforehand would slow every sync and publish for the
 * sake of filters that nobody uses.
 */
final class ListingIndexes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ListingIndexes.class);

  /** Fewer objects than this are scanned in a few milliseconds. */
  private static final long MANY = 5_000;

  private static final String LIVE = "live";

  /** Each slows every later write, and any reader can ask for one. */
  private static final int MOST_FOR_A_TYPE = 8;

  private final Database database;
  private final Set<String> asked = ConcurrentHashMap.newKeySet();
  private final ExecutorService builder =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread thread = new Thread(task, "object-indexes");
            thread.setDaemon(true);
            return thread;
          });

  ListingIndexes(Database database) {
    this.database = database;
  }

  void want(TypeState type, List<Filter> filters) {
    if (type.live() + type.vanished() >= MANY) {
      filters.forEach(
          filter -> ask(type, filter.indexSuffix(), "((" + filter.indexed() + "), id)"));
    }
    if (type.vanished() >= Math.max(MANY, type.live())) {
      ask(type, LIVE, "(id) WHERE waiting IS NULL");
    }
  }

  @Override
  public void close() {
    builder.shutdownNow();
  }

  private void ask(TypeState type, String suffix, String definition) {
    String name = type.objectTable() + "_" + suffix;
    if (asked.add(name)) {
      builder.execute(
          () -> {
            boolean built = false;
            try {
              built = database.query(handle -> build(handle, type.objectTable(), name, definition));
            } catch (RuntimeException e) {
              LOG.warn("could not build the index {}", name, e);
            }
            if (!built) {
              asked.remove(name);
            }
          });
    }
  }

  /** Returns false if another server is at work on the table. */
  private static boolean build(Handle handle, String table, String name, String definition) {
    if (!AdvisoryLock.OBJECT_INDEXES.tryLockForSession(handle, table)) {
      return false;
    }
    try {
      boolean valid =
          handle
              .select("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(?)", name)
              .mapTo(Boolean.class)
              .findOne()
              .orElse(false);
      if (!valid && hasRoom(handle, table, name)) {
        // A build that was cut off leaves an index that is never used.
        handle.execute("DROP INDEX CONCURRENTLY IF EXISTS " + name);
        handle.execute("CREATE INDEX CONCURRENTLY " + name + " ON " + table + " " + definition);
        handle.execute("ANALYZE " + table);
      }
      return true;
    } finally {
      AdvisoryLock.OBJECT_INDEXES.unlock(handle, table);
    }
  }

  /** The index of live objects is not a reader's choice, and always has room. */
  private static boolean hasRoom(Handle handle, String table, String name) {
    return name.endsWith(LIVE)
        || handle
                .select(
                    """
                    SELECT count(*) FROM pg_index
                    WHERE indrelid = to_regclass(?) AND indexprs IS NOT NULL AND indisvalid
                    """,
                    table)
                .mapTo(int.class)
                .one()
            < MOST_FOR_A_TYPE;
  }
}
