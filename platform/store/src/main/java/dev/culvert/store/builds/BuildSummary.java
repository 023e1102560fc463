package dev.culvert.store.builds;

import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a target's builds stand.
 *
 * @param success its last build that succeeded
 * @param failures the builds since then that failed or were cancelled
 * @param queuedRid its queued build
 * @param running the progress of its running build
 */
public record BuildSummary(
    @Nullable Success success,
    @Nullable FailureStreak failures,
    @Nullable String queuedRid,
    @Nullable Progress running) {
  /** A subquery with the one row for {@link #of}, about the resource {@code r}. */
  public static final String SQL =
      """
      SELECT good.started_at AS success_started_at, good.ended_at AS success_ended_at, bad.*,
             (SELECT rid FROM build WHERE target_rid = r.rid AND status = 'QUEUED') AS queued_rid,
             (SELECT coalesce(progress, '') FROM build WHERE target_rid = r.rid AND status = 'RUNNING') AS running
      FROM (SELECT) one
      LEFT JOIN LATERAL (
        SELECT seq, started_at, ended_at FROM build WHERE target_rid = r.rid AND status = 'SUCCEEDED'
        ORDER BY seq DESC LIMIT 1) good ON true
      LEFT JOIN LATERAL (
        SELECT rid AS failure_rid, ended_at AS failed_at, error AS failure, count(*) OVER () AS failures,
               bool_or((SELECT count(*) > 0 FROM build
                        WHERE chain_id = ANY (recent.refreshes) AND reads_source
                          AND status = 'SUCCEEDED' AND target_rid <> r.rid)) OVER () AS missed_refresh
        FROM (
          SELECT * FROM build
          WHERE target_rid = r.rid AND seq > coalesce(good.seq, 0) AND status IN ('FAILED', 'CANCELLED')
            AND ended_at > coalesce(good.ended_at, '-infinity')
          ORDER BY seq DESC LIMIT 8) recent
        ORDER BY seq DESC LIMIT 1) bad ON true
      """;

  public record Success(Instant startedAt, Instant endedAt) {}

  /**
   * How many builds in a row did not succeed, and the last of them.
   *
   * @param missedRefresh whether other imports that started with one of them succeeded
   */
  public record FailureStreak(
      int count, String buildRid, Instant endedAt, Failure failure, boolean missedRefresh) {}

  public static BuildSummary of(ResultSet row) throws SQLException {
    Instant succeeded = Rows.instantOrNull(row, "success_ended_at");
    Failure failure = Rows.jsonOrNull(row, "failure", Failure.class);
    String progress = row.getString("running");
    return new BuildSummary(
        succeeded == null ? null : new Success(Rows.instant(row, "success_started_at"), succeeded),
        failure == null
            ? null
            : new FailureStreak(
                row.getInt("failures"),
                row.getString("failure_rid"),
                Rows.instant(row, "failed_at"),
                failure,
                row.getBoolean("missed_refresh")),
        row.getString("queued_rid"),
        progress == null ? null : progress(progress));
  }

  private static Progress progress(String json) {
    return json.isEmpty() ? Progress.NONE : Json.read(json, Progress.class);
  }
}
