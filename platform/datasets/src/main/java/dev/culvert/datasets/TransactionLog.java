package dev.culvert.datasets;

import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.write.PreparedWrite;
import dev.culvert.store.database.Rows;
import dev.culvert.store.json.Json;
import dev.culvert.store.types.Column;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;

/** Datasets' pointers and transactions in PostgreSQL. */
final class TransactionLog {
  private static final RowMapper<Transaction> ROW =
      (row, context) ->
          new Transaction(
              row.getString("rid"),
              row.getString("dataset_rid"),
              row.getLong("sequence"),
              Transaction.Type.valueOf(row.getString("type")),
              Rows.instant(row, "committed_at"),
              row.getLong("rows_added"),
              row.getLong("rows_changed"),
              row.getLong("rows_removed"),
              row.getLong("row_count"),
              List.of(Json.read(row.getString("columns"), Column[].class)),
              strings(row, "primary_key"),
              row.getString("metadata_file"),
              Place.parse(row.getString("location")),
              !Place.parse(row.getString("location")).uri().equals(row.getString("written_for")));

  private static final String SELECT =
      """
      SELECT t.*, location FROM dataset_transaction t
      JOIN dataset d ON d.rid = dataset_rid JOIN storage s ON s.id = storage_id
      WHERE dataset_rid = ?
      """;

  /** What one transaction changed. The files are given by name. */
  record Change(
      boolean newColumns,
      long rowsAdded,
      long rowsRemoved,
      List<String> added,
      List<String> removed) {}

  private TransactionLog() {}

  static Optional<Transaction> latest(Handle handle, String datasetRid) {
    return list(handle, datasetRid, Long.MAX_VALUE, 1).stream().findFirst();
  }

  static List<Transaction> list(Handle handle, String datasetRid, long before, int limit) {
    return handle
        .select(
            SELECT + "AND t.sequence < ? ORDER BY t.sequence DESC LIMIT ?",
            datasetRid,
            before,
            limit)
        .map(ROW)
        .list();
  }

  static Optional<Transaction> find(Handle handle, String datasetRid, String rid) {
    return handle.select(SELECT + "AND t.rid = ?", datasetRid, rid).map(ROW).findOne();
  }

  /** The changes after one transaction up to another, unless one of them has expired. */
  static Optional<List<Change>> between(Handle handle, String datasetRid, long after, long upTo) {
    List<Change> changes =
        handle
            .select(
                """
                SELECT new_columns, rows_added + rows_changed AS added, added_files,
                       rows_removed + rows_changed AS removed, removed_files
                FROM dataset_transaction
                WHERE dataset_rid = ? AND sequence > ? AND sequence <= ?
                  AND (new_columns OR rows_added + rows_changed + rows_removed > 0)
                ORDER BY sequence
                """,
                datasetRid,
                after,
                upTo)
            .map(
                (row, context) ->
                    new Change(
                        row.getBoolean("new_columns"),
                        row.getLong("added"),
                        row.getLong("removed"),
                        strings(row, "added_files"),
                        strings(row, "removed_files")))
            .list();
    // Read second, so that an expiry between the two statements is seen.
    return handle
        .select("SELECT last_expired FROM dataset WHERE rid = ?", datasetRid)
        .mapTo(Long.class)
        .findOne()
        .filter(lastExpired -> lastExpired <= after)
        .map(lastExpired -> changes);
  }

  static Optional<Transaction> newestMoved(Handle handle, String datasetRid, long before) {
    return handle
        .select(
            SELECT
                + "AND written_for <> %s AND t.sequence < ? ORDER BY t.sequence DESC LIMIT 1"
                    .formatted(Place.URI_SQL),
            datasetRid,
            before)
        .map(ROW)
        .findOne();
  }

  /** Moves the pointer and records the transaction, unless another has taken its number. */
  static boolean append(Handle handle, Transaction transaction, PreparedWrite write) {
    int moved =
        handle
            .createUpdate(
                """
                UPDATE dataset
                SET sequence = :next, last_change = CASE WHEN :changes THEN :next ELSE last_change END
                WHERE rid = :rid AND sequence = :next - 1 AND rid IN (SELECT rid FROM resource)
                """)
            .bind("rid", transaction.datasetRid())
            .bind("next", transaction.sequence())
            .bind("changes", write.changesAnything())
            .execute();
    if (moved == 0) {
      return false;
    }
    handle
        .createUpdate(
            """
            INSERT INTO dataset_transaction
            VALUES (:datasetRid, :sequence, :rid, :type, :committedAt, :rowsAdded, :rowsChanged,
                    :rowsRemoved, :rows, :columnsJson, :newColumns, :key, :metadataFile, :added,
                    :removed, :location)
            """)
        .bindMethods(transaction)
        .bind("columnsJson", Json.write(transaction.columns()))
        .bind("location", transaction.storage().uri())
        .bind("newColumns", write.newColumns())
        .bindArray("key", String.class, transaction.primaryKey())
        .bindArray("added", String.class, names(write.addedFiles()))
        .bindArray("removed", String.class, names(write.removedFiles()))
        .execute();
    if (write.changesAnything()) {
      recordFiles(handle, transaction, write);
    }
    return true;
  }

  private static void recordFiles(Handle handle, Transaction transaction, PreparedWrite write) {
    Set<String> before = Set.copyOf(names(write.filesBefore()));
    Set<String> after = Set.copyOf(names(write.version().files()));
    List<String> written =
        names(write.filesNeeded()).stream().filter(name -> !before.contains(name)).toList();
    handle
        .createUpdate(
            """
            WITH retired AS (
              UPDATE dataset_file SET last_sequence = :sequence - 1
              WHERE dataset_rid = :datasetRid AND name = ANY (:retired))
            INSERT INTO dataset_file
            SELECT :datasetRid, name, CASE WHEN name <> ALL (:current) THEN :sequence END
            FROM unnest(:written) AS name
            """)
        .bindMethods(transaction)
        .bindArray(
            "retired", String.class, before.stream().filter(n -> !after.contains(n)).toList())
        .bindArray("current", String.class, written.stream().filter(after::contains).toList())
        .bindArray("written", String.class, written)
        .execute();
  }

  private static List<String> names(Collection<String> locations) {
    return locations.stream().map(DatasetFolder::name).toList();
  }

  private static List<String> strings(ResultSet row, String column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }
}
