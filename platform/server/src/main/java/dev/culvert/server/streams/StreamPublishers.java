package dev.culvert.server.streams;

import dev.culvert.proto.v1.AdapterReport;
import dev.culvert.proto.v1.PublishHello;
import dev.culvert.proto.v1.PublishWelcome;
import dev.culvert.store.streams.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Which publishers a stream has had, and how the present one's adapter does. */
final class StreamPublishers {
  private StreamPublishers() {}

  /**
   * Enters a run, and returns a welcome with the times by which it can tell that it was replaced.
   * They never go back, even if the clock does.
   */
  static PublishWelcome.Builder enter(Handle handle, Stream stream, PublishHello hello) {
    handle
        .createUpdate(
            """
            WITH old AS (
              DELETE FROM stream_run WHERE stream_id = :id AND run <> :run AND started_at <= (
                SELECT started_at FROM stream_run WHERE stream_id = :id ORDER BY started_at DESC OFFSET :kept LIMIT 1))
            INSERT INTO stream_run
            SELECT :id, :run, greatest(clock_timestamp(), max(started_at) + interval '1 microsecond')
            FROM stream_run WHERE stream_id = :id
            ON CONFLICT DO NOTHING
            """)
        .bind("id", stream.id())
        .bind("run", hello.getRun())
        .bind("kept", SpoolPositions.RUNS_KEPT)
        .execute();
    if (hello.hasAdapter()) {
      report(handle, stream, hello.getAdapter());
    } else {
      setFailure(handle, stream, null);
    }
    return handle
        .createQuery(
            """
            SELECT CAST(1e6 * extract(epoch FROM greatest(clock_timestamp(), max(started_at))) AS bigint),
                   CAST(1e6 * extract(epoch FROM max(started_at) FILTER (WHERE run <> ALL (:own))) AS bigint),
                   CAST(1e6 * extract(epoch FROM (SELECT stored_at FROM stream WHERE id = :id)) AS bigint)
            FROM stream_run WHERE stream_id = :id
            """)
        .bind("id", stream.id())
        .bindArray("own", Long.class, hello.getOwnRunsList())
        .map(
            (row, context) ->
                PublishWelcome.newBuilder()
                    .setNow(row.getLong(1))
                    .setTakenAt(row.getLong(2))
                    .setStoredAt(row.getLong(3)))
        .one();
  }

  /**
   * Whether changes of a run that connected after this one have been stored. A spool is sent in
   * order, so if this one still has changes to send, those came from another spool.
   */
  static boolean isOverwritten(Handle handle, Stream stream, long run) {
    return handle
        .select(
            """
            SELECT EXISTS (
              SELECT FROM stream_run later JOIN stream_position USING (stream_id, run)
              WHERE stream_id = ?
                AND started_at > (SELECT started_at FROM stream_run WHERE stream_id = ? AND run = ?))
            """,
            stream.id(),
            stream.id(),
            run)
        .mapTo(boolean.class)
        .one();
  }

  static void report(Handle handle, Stream stream, AdapterReport report) {
    switch (report.getOutcome()) {
      case SUCCEEDED -> setFailure(handle, stream, null);
      case EXITED ->
          setFailure(handle, stream, "its adapter exited with status " + report.getExitStatus());
      case NOT_STARTED -> setFailure(handle, stream, "its adapter cannot be started");
      case OVERDUE -> setFailure(handle, stream, "its adapter has not ended in ten times --every");
      case OUTCOME_UNSPECIFIED, UNRECOGNIZED -> {}
    }
  }

  private static void setFailure(Handle handle, Stream stream, @Nullable String reason) {
    handle
        .createUpdate(
            """
            UPDATE stream SET adapter_failure = :reason,
              failing_since = CASE WHEN :failed THEN coalesce(failing_since, now()) END
            WHERE id = :id AND adapter_failure IS DISTINCT FROM :reason
            """)
        .bind("id", stream.id())
        .bind("reason", reason)
        .bind("failed", reason != null)
        .execute();
  }
}
