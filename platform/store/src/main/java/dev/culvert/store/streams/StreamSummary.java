package dev.culvert.store.streams;

import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.Failure;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream's rows have got.
 *
 * @param version counts its publishes
 * @param rejected whether a key's latest row was rejected, by the stream or by the type asked about
 * @param firstUncommitted the oldest publish that its dataset lacks
 * @param datasetError why that dataset's last commit failed
 */
public record StreamSummary(
    long version,
    StreamActivity.Status status,
    @Nullable String adapterFailure,
    boolean rejected,
    @Nullable Long firstUncommitted,
    @Nullable Failure datasetError) {
  /**
   * A subquery with a row for {@link #of} if the resource {@code r} is a stream, as the object type
   * {@code :rid} sees it.
   */
  public static final String SQL =
      """
      SELECT last_heartbeat_at, version, adapter_failure,
             rejected_keys > 0 OR EXISTS (
               SELECT FROM object_rejection WHERE source_rid = s.rid
                 AND type_id = (SELECT id FROM object_type WHERE rid = :rid)) AS rejected,
             (SELECT min(version) FROM stream_dataset_batch WHERE stream_id = s.id) AS uncommitted,
             (SELECT error FROM stream_dataset WHERE stream_id = s.id) AS dataset_error
      FROM stream s WHERE s.rid = r.rid
      """;

  public static StreamSummary of(ResultSet row, Instant now) throws SQLException {
    String adapterFailure = row.getString("adapter_failure");
    return new StreamSummary(
        row.getLong("version"),
        StreamActivity.Status.of(
            Rows.instantOrNull(row, "last_heartbeat_at"), adapterFailure != null, now),
        adapterFailure,
        row.getBoolean("rejected"),
        row.getObject("uncommitted", Long.class),
        Rows.jsonOrNull(row, "dataset_error", Failure.class));
  }
}
