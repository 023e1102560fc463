package dev.culvert.server.streams;

import dev.culvert.proto.v1.SpoolPosition;
import dev.culvert.store.streams.Stream;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Which session holds a stream, and how far its publishers' spools have been stored. */
final class SpoolPositions {
  /** A copy of a state directory from longer ago than this many runs may send its spool again. */
  static final int RUNS_KEPT = 1000;

  record Standing(
      long session,
      long run,
      long version,
      long lastRefusal,
      long rows,
      boolean hasDataset,
      long rejectedKeys) {}

  private SpoolPositions() {}

  /** Takes the lock of {@code Streams.lock}. */
  static Standing lock(Handle handle, Stream stream) {
    return handle
        .select(
            """
            SELECT session, session_run, version, last_refusal, rows, has_dataset, rejected_keys
            FROM stream WHERE id = ? FOR NO KEY UPDATE
            """,
            stream.id())
        .map(
            (row, context) ->
                new Standing(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getBoolean(6),
                    row.getLong(7)))
        .findOne()
        .orElseThrow(PublishKeys::refused);
  }

  /** Gives the stream to a session, and returns how far each run has got, the latest first. */
  static List<SpoolPosition> open(Handle handle, Stream stream, long session, long run) {
    handle.execute(
        "UPDATE stream SET session = ?, session_run = ?, last_heartbeat_at = now() WHERE id = ?",
        session,
        run,
        stream.id());
    handle.execute(
        """
        DELETE FROM stream_position WHERE stream_id = ? AND version <= (
          SELECT version FROM stream_position WHERE stream_id = ? ORDER BY version DESC OFFSET ? LIMIT 1)
        """,
        stream.id(),
        stream.id(),
        RUNS_KEPT);
    return handle
        .select(
            "SELECT run, spool_offset FROM stream_position WHERE stream_id = ? ORDER BY version DESC",
            stream.id())
        .map(
            (row, context) ->
                SpoolPosition.newBuilder().setRun(row.getLong(1)).setOffset(row.getLong(2)).build())
        .list();
  }

  static void heartbeat(Handle handle, Stream stream) {
    handle.execute("UPDATE stream SET last_heartbeat_at = now() WHERE id = ?", stream.id());
  }

  static void advance(
      Handle handle, Stream stream, long version, SpoolPosition through, BatchOutcome outcome) {
    handle.execute(
        """
        WITH position AS (
          INSERT INTO stream_position VALUES (?, ?, ?, ?) ON CONFLICT (stream_id, run)
          DO UPDATE SET spool_offset = excluded.spool_offset, version = excluded.version)
        UPDATE stream
        SET version = ?, rows = ?, events = events + ?, rejected = rejected + ?,
            last_refusal = greatest(last_refusal, ?), largest_row = greatest(largest_row, ?),
            last_heartbeat_at = now(), stored_at = now()
        WHERE id = ?
        """,
        stream.id(),
        through.getRun(),
        through.getOffset(),
        version,
        version,
        outcome.rows(),
        outcome.eventCount(),
        outcome.rejected(),
        outcome.refused().isEmpty() ? 0 : version,
        outcome.largestRow(),
        stream.id());
  }
}
