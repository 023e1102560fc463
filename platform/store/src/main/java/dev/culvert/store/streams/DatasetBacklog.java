package dev.culvert.store.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.resources.Resources;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterator;
import org.jspecify.annotations.Nullable;

/** What the dataset of a stream has yet to take in. */
public final class DatasetBacklog {
  private static final String BEHIND =
      """
      FROM stream_dataset JOIN stream s ON s.id = stream_id
      WHERE (error IS NOT NULL OR (fields IS NULL AND s.version > 0)
             OR EXISTS (SELECT FROM stream_dataset_batch b WHERE b.stream_id = s.id))
      """;

  /**
   * A dataset that is due for a commit.
   *
   * @param fields as last given to {@link #committed}; null if every row must be looked at
   * @param version the stream's, as this transaction sees it
   */
  public record Due(Stream stream, String datasetRid, @Nullable String fields, long version) {}

  private DatasetBacklog() {}

  /** Starts to keep the stream in this dataset, or in none. */
  public static void attach(Handle handle, Stream stream, @Nullable String datasetRid) {
    handle.execute(
        "UPDATE stream SET has_dataset = ? WHERE id = ?", datasetRid != null, stream.id());
    handle.execute(
        "DELETE FROM stream_dataset WHERE stream_id = ? AND dataset_rid IS DISTINCT FROM ?",
        stream.id(),
        datasetRid);
    if (datasetRid != null) {
      handle.execute(
          "INSERT INTO stream_dataset VALUES (?, ?) ON CONFLICT DO NOTHING",
          stream.id(),
          datasetRid);
    }
  }

  /** Notes a batch, if the stream has a dataset. */
  public static void add(
      Handle handle, Stream stream, long version, Collection<UUID> put, List<byte[]> deletedRows) {
    handle.execute(
        """
        INSERT INTO stream_dataset_batch
        SELECT stream_id, ?, ?, ?, ? FROM stream_dataset WHERE stream_id = ?
        """,
        version,
        StreamRows.highs(put),
        StreamRows.lows(put),
        StreamRows.array("bytea", deletedRows.toArray(byte[][]::new)),
        stream.id());
  }

  /** The rids of the datasets that lack something of their streams. */
  public static List<String> datasetsBehind(Handle handle) {
    return handle.select("SELECT dataset_rid " + BEHIND).mapTo(String.class).list();
  }

  /** Empty if the dataset lacks nothing, or is no longer a stream's. */
  public static Optional<Due> find(Handle handle, String datasetRid) {
    return handle
        .select("SELECT rid, fields, version " + BEHIND + " AND dataset_rid = ?", datasetRid)
        .map(
            (row, context) ->
                new Due(
                    Streams.of(handle, Resources.byRid(handle, row.getString(1)).orElseThrow()),
                    datasetRid,
                    row.getString(2),
                    row.getLong(3)))
        .findOne();
  }

  /** The present rows of the keys that were put, each once. */
  public static ResultIterator<RowChange> changedRows(Handle handle, Stream stream) {
    return handle
        .select(
            """
            SELECT key, json
            FROM (SELECT DISTINCT high, low
                  FROM stream_dataset_batch, unnest(key_highs, key_lows) AS k (high, low)
                  WHERE stream_id = ?) k,
              LATERAL (SELECT key, json FROM stream_row
                       WHERE stream_id = ? AND key_high = high AND key_low = low LIMIT 1) r
            """,
            stream.id(),
            stream.id())
        .setFetchSize(StreamRows.fetchSize(handle, stream.rid()))
        .map(
            (row, context) ->
                new RowChange(new String(row.getBytes(1), UTF_8), row.getBytes(2), false))
        .iterator();
  }

  /** The last values of the rows that were deleted. A key may repeat, and may be back since. */
  public static ResultIterator<byte[]> deletedRows(Handle handle, Stream stream) {
    return handle
        .select(
            "SELECT unnest(deleted_rows) FROM stream_dataset_batch WHERE stream_id = ?",
            stream.id())
        .setFetchSize(StreamRows.fetchSize(handle, stream.rid()))
        .map((row, context) -> row.getBytes(1))
        .iterator();
  }

  /** Returns false if the stream has been given another dataset meanwhile. */
  public static boolean committed(Handle handle, Due due, String fields) {
    return finish(handle, due, fields, null);
  }

  /** The backlog is dropped, so that it cannot grow without end: the next try reads every row. */
  public static void failed(Handle handle, Due due, Failure why) {
    finish(handle, due, null, Json.write(why));
  }

  public static Optional<Failure> failure(Handle handle, Stream stream) {
    return handle
        .select(
            "SELECT error FROM stream_dataset WHERE stream_id = ? AND error IS NOT NULL",
            stream.id())
        .map((row, context) -> Rows.jsonOrNull(row, "error", Failure.class))
        .findOne();
  }

  private static boolean finish(
      Handle handle, Due due, @Nullable String fields, @Nullable String error) {
    Stream stream = due.stream();
    int updated =
        handle.execute(
            """
            UPDATE stream_dataset
            SET fields = ?, error = ?
            WHERE stream_id = ? AND dataset_rid = ?
            """,
            fields,
            error,
            stream.id(),
            due.datasetRid());
    handle.execute(
        "DELETE FROM stream_dataset_batch WHERE stream_id = ? AND version <= ?",
        stream.id(),
        due.version());
    return updated == 1;
  }
}
