package dev.culvert.datasets;

import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.storage.OntologyStorage;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.storage.Storages;
import dev.culvert.datasets.storage.Volume;
import dev.culvert.datasets.table.KeyIndex;
import dev.culvert.datasets.table.NewFiles;
import dev.culvert.store.backups.BackupHold;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Expires old transactions and sweeps the files that none needs. Safe beside any other work. */
final class Maintenance {
  private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);

  /** How long a transaction outlives being the latest, for those who were reading it. */
  private static final Duration READERS_GRACE = Duration.ofHours(1);

  private final Database database;
  private final Limits limits;
  private final Storages storages;
  private final Relocation relocation;

  private record Held(String rid, Place place) {}

  Maintenance(Database database, Limits limits, Storages storages, Relocation relocation) {
    this.database = database;
    this.limits = limits;
    this.storages = storages;
    this.relocation = relocation;
  }

  /** Writes that began before {@code abandoned} are given up. */
  SweepResult run(Instant now, Instant abandoned) {
    long deleted = 0;
    List<String> failures = new ArrayList<>();
    // A storage that does not answer is waited for once, and not for each of its datasets.
    Set<Place> away = new HashSet<>();
    for (Held dataset : database.query(Maintenance::datasets)) {
      try {
        database.useTransaction(handle -> expire(handle, dataset.rid(), now));
        if (!away.add(dataset.place())) {
          continue;
        }
        Volume volume = storages.claimed(dataset.place());
        away.remove(dataset.place());
        deleted += sweep(volume, dataset.rid(), abandoned);
        relocation.settleAll(dataset.rid());
      } catch (RuntimeException e) {
        storages.volumes().note(e);
        LOG.warn("cannot tidy the dataset {}", dataset.rid(), e);
        failures.add(
            dataset.rid()
                + ": "
                + (e instanceof CulvertException ? e.getMessage() : "see the log"));
      }
    }
    database.execute(OntologyStorage::forgetEmpty);
    return new SweepResult(deleted, failures);
  }

  private static List<Held> datasets(Handle handle) {
    return handle
        .select("SELECT rid, location FROM dataset JOIN storage ON id = storage_id")
        .map((row, context) -> new Held(row.getString(1), Place.parse(row.getString(2))))
        .list();
  }

  private void expire(Handle handle, String rid, Instant now) {
    handle
        .createUpdate(
            """
            WITH log AS (
              SELECT sequence, committed_at,
                     new_columns OR rows_added + rows_changed + rows_removed > 0 AS changes
              FROM dataset_transaction WHERE dataset_rid = :rid),
            unread AS (
              SELECT min(read_sequence) + 1 AS sequence FROM dataset_pin JOIN dataset ON rid = :rid
              WHERE dataset_rid = :rid AND read_sequence >= last_expired),
            kept AS (
              SELECT least(
                max(sequence),
                min(sequence) FILTER (WHERE committed_at > :recent),
                min(sequence) FILTER (WHERE committed_at > :justNow) - 1,
                min(sequence) FILTER (WHERE committed_at > :lagging AND changes
                                        AND sequence >= (SELECT sequence FROM unread))) AS first
              FROM log),
            transactions AS (
              DELETE FROM dataset_transaction USING kept
              WHERE dataset_rid = :rid AND sequence < first),
            files AS (
              DELETE FROM dataset_file USING kept WHERE dataset_rid = :rid AND last_sequence < first)
            UPDATE dataset SET last_expired = expired.sequence
            FROM (SELECT max(sequence) AS sequence FROM log, kept
                  WHERE changes AND sequence < first) AS expired
            WHERE rid = :rid AND expired.sequence > last_expired
            """)
        .bind("rid", rid)
        .bind("recent", now.minus(Duration.ofDays(limits.get(Limit.TRANSACTION_DAYS))))
        .bind("lagging", now.minus(Duration.ofDays(limits.get(Limit.CONSUMER_LAG_DAYS))))
        .bind("justNow", now.minus(READERS_GRACE))
        .execute();
  }

  /**
   * Files are listed first, then the open writes are read, and then what is committed. So a listed
   * file that is in neither belongs to a write that has ended without it, and is garbage for good:
   * it makes no difference how long this process is paused before it deletes the file.
   */
  private int sweep(Volume volume, String rid, Instant abandoned) {
    String folder = DatasetFolder.folder(rid);
    List<Volume.Stored> files = volume.list(folder);
    boolean deleted = database.query(handle -> Resources.byRid(handle, rid)).isEmpty();
    Set<String> open = database.query(handle -> openWrites(handle, rid, abandoned));
    Set<String> needed =
        database.query(
            handle ->
                handle
                    .select("SELECT name FROM dataset_file WHERE dataset_rid = ?", rid)
                    .mapTo(String.class)
                    .set());
    List<Volume.Stored> garbage = new ArrayList<>();
    for (Volume.Stored file : files) {
      String name = file.key().substring(folder.length() + 1);
      boolean ended =
          NewFiles.writeOf(name).filter(id -> deleted || !open.contains(id)).isPresent();
      if (ended && (file.uploadId() != null || !needed.contains(KeyIndex.ownerOf(name)))) {
        garbage.add(file);
      }
    }
    if (!database.query(BackupHold::allowsDeleting)) {
      return 0;
    }
    volume.delete(garbage);
    // A write that is still open may yet leave files, so its dataset is remembered.
    if (deleted && open.isEmpty()) {
      volume.prune(folder);
      database.execute(handle -> handle.execute("DELETE FROM dataset WHERE rid = ?", rid));
    }
    return garbage.size();
  }

  /** Gives up the writes that are too old or were overtaken, unless they are committing. */
  private static Set<String> openWrites(Handle handle, String rid, Instant abandoned) {
    handle.execute(
        """
        DELETE FROM dataset_write WHERE id IN (
          SELECT id FROM dataset_write w JOIN dataset d ON rid = dataset_rid
          WHERE rid = ? AND (started_at <= ? OR w.sequence <= d.sequence)
          FOR UPDATE OF w SKIP LOCKED)
        """,
        rid,
        abandoned);
    return handle
        .select("SELECT id FROM dataset_write WHERE dataset_rid = ?", rid)
        .mapTo(String.class)
        .set();
  }
}
