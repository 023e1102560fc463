package dev.culvert.datasets;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.engine.SpillSpace;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.storage.Storages;
import dev.culvert.datasets.table.NextVersion;
import dev.culvert.datasets.table.TableVersion;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.write.PositionDeletes;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Makes a transaction from before a move right for other engines. Iceberg's metadata and delete
 * files hold whole paths, so they are written again, under new names, for the new place. Data files
 * are not touched. Culvert itself reads a transaction either way. The same goes for one whose paths
 * lack their scheme, as version 0.1.0 wrote those on disk.
 */
final class Relocation {
  private final Database database;
  private final Storages storages;
  private final SpillSpace scratch;
  private final Clock clock;

  Relocation(Database database, Storages storages, SpillSpace scratch, Clock clock) {
    this.database = database;
    this.storages = storages;
    this.scratch = scratch;
    this.clock = clock;
  }

  /** The same transaction, with files that name only the place where the dataset is. */
  Transaction settle(Transaction at) {
    if (!at.moved()) {
      return at;
    }
    Transaction fresh = reread(at);
    if (fresh.moved()) {
      rewrite(fresh);
      fresh = reread(at);
    }
    if (fresh.moved()) {
      throw movedAgain();
    }
    return fresh;
  }

  /** Settles every kept transaction of a dataset, the newest first. */
  void settleAll(String datasetRid) {
    Optional<Transaction> next = newestMoved(datasetRid, Long.MAX_VALUE);
    while (next.isPresent()) {
      rewrite(next.get());
      next = newestMoved(datasetRid, next.get().sequence());
    }
  }

  /** The datasets that have a transaction to settle. */
  List<String> unsettled() {
    return database.query(
        handle ->
            handle
                .select(
                    """
                    SELECT d.rid FROM dataset d JOIN storage ON id = storage_id
                    WHERE EXISTS (SELECT FROM dataset_transaction
                                  WHERE dataset_rid = d.rid AND written_for <> %s)
                    """
                        .formatted(Place.URI_SQL))
                .mapTo(String.class)
                .list());
  }

  private Optional<Transaction> newestMoved(String rid, long before) {
    return database.query(handle -> TransactionLog.newestMoved(handle, rid, before));
  }

  private Transaction reread(Transaction at) {
    return database
        .query(handle -> TransactionLog.find(handle, at.datasetRid(), at.rid()))
        .orElseThrow(Relocation::movedAgain);
  }

  /** Does nothing in the end if another process was quicker. */
  private void rewrite(Transaction at) {
    OpenWrite.Ticket ticket =
        database.query(h -> OpenWrite.register(h, at.datasetRid(), null, clock.instant()));
    try (OpenWrite write = new OpenWrite(database, storages, ticket, at.sequence(), () -> {});
        Engine engine = new Engine(scratch, () -> {})) {
      DatasetFolder storage = write.storage();
      TableVersion old = TableVersion.load(storage, storage.location(at.metadataFile()));
      // Many transactions share a delete file, and go on sharing it.
      Map<String, String> reused = new HashMap<>();
      Map<String, String> made = new HashMap<>();
      List<DeleteFile> deletes = new ArrayList<>();
      for (DeleteFile file : old.layout().deletes()) {
        String origin = write.place().uri() + " " + DatasetFolder.name(file.location());
        Optional<String> known = database.query(h -> rewriteOf(h, at.datasetRid(), origin));
        String location = known.map(storage::location).orElseGet(write.files()::positionDeletes);
        if (known.isEmpty()) {
          PositionDeletes.rewrite(engine, storage, file.location(), location);
        }
        (known.isEmpty() ? made : reused).put(DatasetFolder.name(location), origin);
        deletes.add(PositionDeletes.describe(storage, location, file.recordCount()));
      }
      TableVersion moved = NextVersion.moved(storage, write.files(), old, deletes);
      write.files().keepOnly(moved.files());
      database.useTransaction(
          handle -> {
            Swap swap = new Swap(handle, at, old, moved);
            if (!swap.apply(write.place(), made, reused.keySet()) || !write.end(handle)) {
              handle.rollback();
            }
          });
    }
  }

  private static Optional<String> rewriteOf(Handle handle, String rid, String origin) {
    return handle
        .select(
            "SELECT name FROM dataset_file WHERE dataset_rid = ? AND rewrite_of = ?", rid, origin)
        .mapTo(String.class)
        .findFirst();
  }

  private static CulvertException movedAgain() {
    return CulvertException.retryable(
        ErrorCode.CONFLICT,
        "the transaction expired or moved while it was being prepared for its new storage",
        "Try again.",
        null);
  }

  /** Puts the new files in the place of the old, which last as long as they would have. */
  private record Swap(Handle handle, Transaction at, TableVersion old, TableVersion moved) {
    boolean apply(Place place, Map<String, String> made, Set<String> reused) {
      String rid = at.datasetRid();
      long pointer =
          handle
              .select("SELECT sequence FROM dataset WHERE rid = ? FOR NO KEY UPDATE", rid)
              .mapTo(Long.class)
              .findOne()
              .orElse(0L);
      List<Long> sequences =
          handle
              .select(
                  """
                  UPDATE dataset_transaction SET metadata_file = ?, written_for = ?
                  WHERE dataset_rid = ? AND metadata_file = ? RETURNING sequence
                  """,
                  DatasetFolder.name(moved.location()),
                  place.uri(),
                  rid,
                  at.metadataFile())
              .mapTo(Long.class)
              .list();
      if (sequences.isEmpty()) {
        return false;
      }
      Long last = sequences.contains(pointer) ? null : Collections.max(sequences);
      if (last == null) {
        retire(pointer);
      }
      for (String name : onlyIn(moved, old)) {
        if (!reused.contains(name)) {
          handle.execute(
              "INSERT INTO dataset_file VALUES (?, ?, CAST(? AS bigint), ?)",
              rid,
              name,
              last,
              made.get(name));
        }
      }
      return reused.stream().allMatch(name -> extend(name, last));
    }

    private void retire(long pointer) {
      handle
          .createUpdate(
              """
              UPDATE dataset_file SET last_sequence = :pointer
              WHERE dataset_rid = :rid AND name = ANY (:names)
              """)
          .bind("pointer", pointer)
          .bind("rid", at.datasetRid())
          .bindArray("names", String.class, onlyIn(old, moved))
          .execute();
    }

    /** False if the file has expired meanwhile. */
    private boolean extend(String name, @Nullable Long last) {
      return handle
              .createUpdate(
                  """
                  UPDATE dataset_file
                  SET last_sequence = CASE WHEN last_sequence + :last IS NOT NULL
                                           THEN greatest(last_sequence, :last) END
                  WHERE dataset_rid = :rid AND name = :name
                  """)
              .bind("last", last)
              .bind("rid", at.datasetRid())
              .bind("name", name)
              .execute()
          == 1;
    }

    private static List<String> onlyIn(TableVersion one, TableVersion other) {
      Set<String> others =
          other.files().stream().map(DatasetFolder::name).collect(Collectors.toSet());
      return one.files().stream()
          .map(DatasetFolder::name)
          .filter(it -> !others.contains(it))
          .toList();
    }
  }
}
