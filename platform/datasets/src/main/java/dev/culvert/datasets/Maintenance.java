package dev.culvert.datasets;

import dev.culvert.datasets.table.KeyIndex;
import dev.culvert.datasets.table.NewFiles;
import dev.culvert.datasets.table.Storage;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Resources;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Expires old transactions and sweeps the files that none needs. Safe beside any other work. */
final class Maintenance {
  private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);

  /** How long a transaction outlives being the latest, for those who were reading it. */
  private static final Duration READERS_GRACE = Duration.ofHours(1);

  private static final Duration LONGEST_WRITE = Duration.ofDays(1);

  private final Database database;
  private final Limits limits;
  private final Storage storage;

  Maintenance(Database database, Limits limits, Storage storage) {
    this.database = database;
    this.limits = limits;
    this.storage = storage;
  }

  void run(Instant now) {
    List<String> datasets =
        database.query(
            handle -> handle.select("SELECT rid FROM dataset").mapTo(String.class).list());
    for (String rid : datasets) {
      try {
        if (database.query(handle -> Resources.byRid(handle, rid)).isEmpty()) {
          storage.deleteTable(rid);
          database.execute(handle -> handle.execute("DELETE FROM dataset WHERE rid = ?", rid));
        } else {
          database.useTransaction(handle -> expire(handle, rid, now));
          sweep(rid, now);
        }
      } catch (IOException | RuntimeException e) {
        LOG.warn("cannot tidy the dataset {}", rid, e);
      }
    }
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
   * The pointer is read before the names, so every file committed up to it is among them. A file
   * with a later number belongs to a write that may yet commit, until it is too old for that.
   */
  private void sweep(String rid, Instant now) throws IOException {
    Instant abandoned = now.minus(LONGEST_WRITE).minusSeconds(limits.get(Limit.IMPORT_SECONDS));
    List<Storage.Listed> files = storage.list(rid);
    long pointer =
        database
            .query(handle -> TransactionLog.latest(handle, rid).map(Transaction::sequence))
            .orElse(0L);
    Set<String> needed =
        database.query(
            handle ->
                handle
                    .select("SELECT name FROM dataset_file WHERE dataset_rid = ?", rid)
                    .mapTo(String.class)
                    .set());
    for (Storage.Listed file : files) {
      OptionalLong sequence = NewFiles.sequenceOf(file.location());
      if (sequence.isPresent()
          && !needed.contains(Storage.name(KeyIndex.ownerOf(file.location())))
          && (sequence.getAsLong() <= pointer || file.modified().isBefore(abandoned))) {
        storage.deleteFile(file.location());
      }
    }
  }
}
