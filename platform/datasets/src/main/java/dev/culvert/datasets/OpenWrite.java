package dev.culvert.datasets;

import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.storage.Storages;
import dev.culvert.datasets.table.NewFiles;
import dev.culvert.store.database.Database;
import dev.culvert.store.names.Rids;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A write from before its first file until its commit. It has a row in PostgreSQL for that long,
 * which the commit must take. The sweep takes the row before it deletes the files, so a write that
 * wakes too late commits nothing, whatever the clocks say.
 */
final class OpenWrite implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OpenWrite.class);

  private final Database database;
  private final String id;
  private final Place place;
  private final DatasetFolder storage;
  private final NewFiles files;
  private boolean mayBeCommitted;

  /** Throws unless the place is this platform's. {@code sequence} goes into the files' names. */
  OpenWrite(
      Database database, Storages storages, Ticket ticket, long sequence, Runnable checkpoint) {
    this.database = database;
    id = ticket.id();
    place = ticket.place();
    try {
      storage = new DatasetFolder(storages.claimed(place), ticket.datasetRid(), checkpoint);
    } catch (RuntimeException e) {
      giveUp(() -> {});
      throw e;
    }
    files = new NewFiles(storage, sequence, id);
  }

  /** A write's row, and where the dataset was when it was made. */
  record Ticket(String id, String datasetRid, Place place) {}

  /**
   * Tells the sweep of a write, and of its dataset if that is new.
   *
   * @param sequence the transaction that it hopes to be; null if it is to be none
   */
  static Ticket register(Handle handle, String datasetRid, @Nullable Long sequence, Instant now) {
    if (handle.isInTransaction()) {
      throw new IllegalStateException(
          "the sweep cannot see a write that begins inside a transaction");
    }
    String id = "w" + UUID.randomUUID().toString().replace("-", "");
    handle
        .createUpdate(
            """
            WITH known AS (
              INSERT INTO dataset (rid, storage_id)
              SELECT :rid, coalesce(max(id), 0) FROM storage WHERE ontology_rid = :ontology AND takes_new
              HAVING NOT EXISTS (SELECT FROM dataset WHERE rid = :rid)
              ON CONFLICT DO NOTHING)
            INSERT INTO dataset_write VALUES (:id, :rid, :sequence, :now)
            """)
        .bind("rid", datasetRid)
        .bind("ontology", Rids.ontologyOf(datasetRid).orElseThrow())
        .bind("id", id)
        .bind("sequence", sequence)
        .bind("now", now)
        .execute();
    String location =
        handle
            .select(
                "SELECT location FROM dataset JOIN storage ON id = storage_id WHERE rid = ?",
                datasetRid)
            .mapTo(String.class)
            .one();
    return new Ticket(id, datasetRid, Place.parse(location));
  }

  Place place() {
    return place;
  }

  DatasetFolder storage() {
    return storage;
  }

  NewFiles files() {
    return files;
  }

  /**
   * Ends the write in the transaction that commits it, which must hold the dataset's row. False if
   * it has been given up: by the sweep, or because the dataset has moved.
   */
  boolean end(Handle handle) {
    boolean open = handle.execute("DELETE FROM dataset_write WHERE id = ?", id) == 1;
    mayBeCommitted |= open;
    return open;
  }

  /**
   * Deletes the write's files, unless it got as far as {@link #end}. Whether that transaction then
   * committed may be unknown, so its files are left to the sweep.
   */
  @Override
  public void close() {
    try (storage) {
      if (!mayBeCommitted) {
        giveUp(files::discard);
      }
    }
  }

  /** A failure here must not hide the one that ended the write. */
  private void giveUp(Runnable discard) {
    Runnable forget =
        () -> database.execute(h -> h.execute("DELETE FROM dataset_write WHERE id = ?", id));
    for (Runnable step : List.of(discard, forget)) {
      try {
        step.run();
      } catch (RuntimeException e) {
        LOG.warn("what a failed write made is left to the sweep: {}", e.getMessage());
      }
    }
  }
}
