package dev.culvert.store.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.resources.Resources;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterator;
import org.jspecify.annotations.Nullable;

/** What the dataset of a stream has yet to take in. */
public final class DatasetBacklog {

  /**
   * A dataset that is due for a commit.
   *
   * @param fields as last given to {@link #committed}; null if every row must be looked at
   * @param version the stream's, as this transaction sees it
   */
  public record Due(String datasetRid, @Nullable String fields, long version) {}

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

  public static List<Stream> dueStreams(Handle handle) {
    return handle
        .select(
            """
            SELECT r.* FROM stream_dataset d JOIN stream s ON s.id = d.stream_id JOIN resource r USING (rid)
            WHERE not_before <= now()
              AND (error IS NOT NULL OR (fields IS NULL AND s.version > 0)
                   OR EXISTS (SELECT FROM stream_dataset_batch WHERE stream_id = s.id))
            ORDER BY not_before
            """)
        .map(Resources.ROW)
        .list()
        .stream()
        .map(resource -> Streams.of(handle, resource))
        .toList();
  }

  /** Empty if it is no longer due, or another server is at it. Holds until the transaction ends. */
  public static Optional<Due> claim(Handle handle, Stream stream) {
    return handle
        .select(
            """
            SELECT dataset_rid, fields, version FROM stream_dataset JOIN stream ON id = stream_id
            WHERE id = ? AND not_before <= now()
            """,
            stream.id())
        .map((row, context) -> new Due(row.getString(1), row.getString(2), row.getLong(3)))
        .findOne()
        .filter(due -> AdvisoryLock.STREAM_DATASET.tryLockForTransaction(handle, stream.id()));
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
  public static boolean committed(
      Handle handle, Stream stream, Due due, String fields, Duration pause) {
    return finish(handle, stream, due, fields, null, pause);
  }

  /** The backlog is dropped, so that it cannot grow without end: the next try reads every row. */
  public static void failed(Handle handle, Stream stream, Due due, Failure why, Duration pause) {
    finish(handle, stream, due, null, Json.write(why), pause);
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
      Handle handle,
      Stream stream,
      Due due,
      @Nullable String fields,
      @Nullable String error,
      Duration pause) {
    int updated =
        handle.execute(
            """
            UPDATE stream_dataset
            SET fields = ?, error = ?, not_before = clock_timestamp() + ? * interval '1 millisecond'
            WHERE stream_id = ? AND dataset_rid = ?
            """,
            fields,
            error,
            pause.toMillis(),
            stream.id(),
            due.datasetRid());
    handle.execute(
        "DELETE FROM stream_dataset_batch WHERE stream_id = ? AND version <= ?",
        stream.id(),
        due.version());
    return updated == 1;
  }
}
