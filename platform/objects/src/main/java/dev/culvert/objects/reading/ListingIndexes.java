package dev.culvert.objects.reading;

import static java.util.Objects.requireNonNull;

import dev.culvert.objects.query.PropertySql;
import dev.culvert.objects.types.TypeState;
import dev.culvert.objects.types.TypeStates;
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
  private final TypeStates states;
  private final Set<String> asked = ConcurrentHashMap.newKeySet();
  private final ExecutorService builder =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread thread = new Thread(task, "object-indexes");
            thread.setDaemon(true);
            return thread;
          });

  ListingIndexes(Database database, TypeStates states) {
    this.states = states;
    this.database = database;
  }

  void want(TypeState type, Set<PropertySql> properties) {
    if (type.live() + type.vanished() >= MANY) {
      properties.forEach(each -> ask(type, each.indexSuffix(), "((" + each.indexed() + "), id)"));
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
    // Another definition may have made room, or had this index dropped.
    String request = name + " " + requireNonNull(type.layout()).version();
    if (asked.add(request)) {
      builder.execute(
          () -> {
            boolean built = false;
            try {
              built = database.query(handle -> build(handle, type, name, definition));
            } catch (RuntimeException e) {
              LOG.warn("could not build the index {}", name, e);
            }
            if (!built) {
              asked.remove(request);
            }
          });
    }
  }

  /** Returns false if another server is at work on the table. */
  private boolean build(Handle handle, TypeState type, String name, String definition) {
    String table = type.objectTable();
    if (!AdvisoryLock.OBJECT_INDEXES.tryLockForSession(handle, table)) {
      return false;
    }
    try {
      dropObsolete(handle, states.get(handle, type.rid()));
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

  /** Frees the room of indexes whose property has gone, or has another type. */
  private static void dropObsolete(Handle handle, TypeState type) {
    List<String> possible =
        requireNonNull(type.layout()).properties().stream()
            .map(slot -> type.objectTable() + "_" + new PropertySql(slot).indexSuffix())
            .toList();
    handle
        .select(
            """
            SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid
            WHERE indrelid = to_regclass(?) AND indexprs IS NOT NULL
              AND relname ~ '^object_[0-9]+_[a-z]+_[0-9]+$'
            """,
            type.objectTable())
        .mapTo(String.class)
        .list()
        .stream()
        .filter(name -> !possible.contains(name))
        .forEach(name -> handle.execute("DROP INDEX CONCURRENTLY IF EXISTS " + name));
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
