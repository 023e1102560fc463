package dev.culvert.server.automations.runs;

import dev.culvert.server.automations.definition.Automation;
import dev.culvert.server.automations.definition.Automations;
import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.names.Rids;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The queue of pending runs. Each write throws {@link Overtaken} if another came first. */
public final class Attempts {
  /** A receiver that is down fails every run, and one mail says as much as a thousand. */
  private static final Duration BETWEEN_FAILURE_MAILS = Duration.ofMinutes(10);

  /** The run was deleted, or another server has gone on with it. */
  public static final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private Attempts() {}

  /** The rids of the automations that have a run to perform. */
  public static List<String> waiting(Handle handle, Instant now) {
    return handle
        .select(
            """
        SELECT a.rid FROM automation a, LATERAL (
          SELECT FROM automation_run
          WHERE automation_rid = a.rid AND status = 'PENDING' AND due_at <= ? LIMIT 1) due
        WHERE NOT paused
        """,
            now)
        .mapTo(String.class)
        .list();
  }

  /** The size of the objects of the run that {@link #next} would read. */
  public static Optional<Long> bytesOfNext(Handle handle, String automationRid, Instant now) {
    return handle
        .select(
            """
            SELECT octet_length(objects) FROM automation_run
            WHERE automation_rid = ? AND status = 'PENDING' AND due_at <= ?
            ORDER BY due_at, seq LIMIT 1
            """,
            automationRid,
            now)
        .mapTo(Long.class)
        .findOne();
  }

  /** The automation's run that has been due longest, unless it is paused. */
  public static Optional<Attempt> next(Handle handle, String automationRid, Instant now) {
    return handle
        .select(
            """
        SELECT * FROM (
          SELECT rid AS run_rid, revision, chain_id, depth, type_rid AS run_type_rid, object_keys,
                 objects, digest_of, created_at AS fired_at, failures, outcomes, failed_rid, sync
          FROM automation_run WHERE automation_rid = ? AND status = 'PENDING' AND due_at <= ?
          ORDER BY due_at, seq LIMIT 1) run, automation JOIN resource USING (rid)
        WHERE rid = ? AND NOT paused
        """,
            automationRid,
            now,
            automationRid)
        .map(
            (row, context) ->
                new Attempt(
                    Automations.ROW.map(row, context),
                    row.getString("run_rid"),
                    row.getInt("revision"),
                    row.getString("chain_id"),
                    row.getInt("depth"),
                    row.getString("run_type_rid"),
                    List.of(Json.read(row.getString("object_keys"), String[].class)),
                    row.getString("objects"),
                    Rows.jsonOrNull(row, "sync", Attempt.Sync.class),
                    row.getObject("digest_of", Long.class),
                    Rows.instant(row, "fired_at"),
                    row.getInt("failures"),
                    RunStore.outcomes(row.getString("outcomes")),
                    failed(handle, row.getString("failed_rid"))))
        .findOne();
  }

  /** Records the effects that are done, while more may follow. */
  public static Attempt save(Handle handle, Attempt run) {
    update(handle, run, "error = NULL");
    return run.copy(run.revision() + 1, run.digestOf(), run.outcomes());
  }

  public static void succeed(Handle handle, Attempt run, Instant now) {
    update(
        handle,
        run,
        "status = 'SUCCEEDED', attempts = attempts + 1, error = NULL, ended_at = ?",
        now);
  }

  public static void retry(Handle handle, Attempt run, Failure error, Instant due) {
    update(
        handle,
        run,
        "attempts = attempts + 1, failures = failures + 1, error = ?, due_at = ?",
        Json.write(error),
        due);
  }

  /** In a transaction, as it also queues the {@code onFailure} effects. */
  public static void fail(Handle handle, Attempt run, Failure error, Instant now) {
    Automation automation =
        Automations.lock(handle, run.automation().rid()).orElseThrow(Overtaken::new);
    update(
        handle,
        run,
        "status = 'FAILED', attempts = attempts + 1, error = ?, ended_at = ?",
        Json.write(error),
        now);
    if (run.failed() == null) {
      addNotice(handle, automation, run.rid(), now);
    }
  }

  /** A run has one notice, however often it is replayed. */
  static void addNotice(Handle handle, Automation automation, String failedRid, Instant now) {
    if (automation.definition().onFailure().isEmpty()) {
      return;
    }
    String rid = Rids.create("run", automation.resource().ontologyRid());
    int added =
        handle.execute(
            """
        INSERT INTO automation_run (rid, automation_rid, cause, failed_rid, chain_id, depth,
                                    type_rid, object_keys, objects, sync, created_at, due_at)
        SELECT ?, automation_rid, 'FAILURE', rid, chain_id, depth,
               type_rid, object_keys, objects, sync, ?, ?
        FROM automation_run WHERE rid = ?
        ON CONFLICT DO NOTHING
        """,
            rid,
            now,
            now,
            failedRid);
    if (added > 0
        && Automations.takeFailureMail(handle, automation.rid(), now, BETWEEN_FAILURE_MAILS)) {
      handle.execute("UPDATE automation_run SET digest_of = 0 WHERE rid = ?", rid);
    }
  }

  private static Attempt.@Nullable Failed failed(Handle handle, @Nullable String rid) {
    if (rid == null) {
      return null;
    }
    return handle
        .select("SELECT error FROM automation_run WHERE rid = ?", rid)
        .map(
            (row, context) -> new Attempt.Failed(rid, Rows.jsonOrNull(row, "error", Failure.class)))
        .findOne()
        .orElseThrow(Overtaken::new);
  }

  private static void update(Handle handle, Attempt run, String assignments, Object... values) {
    List<Object> all = new ArrayList<>(List.of(values));
    all.addAll(List.of(Json.write(run.outcomes()), run.rid(), run.revision()));
    String sql =
        """
        UPDATE automation_run SET %s, outcomes = ?, revision = revision + 1
        WHERE rid = ? AND revision = ?
        """
            .formatted(assignments);
    if (handle.execute(sql, all.toArray()) == 0) {
      throw new Overtaken();
    }
  }
}
