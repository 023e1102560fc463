package dev.culvert.store.builds;

import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.names.Rids;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/**
 * Keeps a refresh whole. A refresh is the builds that were asked for together, and all that their
 * commits set off. A transform or a sync stays in the queue while a build above it, in one of its
 * refreshes, has not ended or awaits a retry. Builds wait only for those above them, and lineage
 * has no cycle, so they cannot deadlock.
 *
 * <p>To start one, in one transaction: {@link #begin}, request or {@link #join} the imports,
 * request what else is to be built, and {@link #unite} all those builds.
 */
public final class Refreshes {
  /** How long a retry is waited for, and how long a waiting build takes on further refreshes. */
  private static final String MAX_WAIT = "interval '10 minutes'";

  /** The rid of everything upstream of the build {@code b}. Each step is a look-up in an index. */
  private static final String ABOVE =
      """
      unnest(ARRAY(
        WITH RECURSIVE up (rid) AS (
          SELECT upstream_rid FROM resource_link WHERE downstream_rid = b.target_rid
          UNION
          SELECT unnest(ARRAY(SELECT upstream_rid FROM resource_link WHERE downstream_rid = up.rid))
          FROM up)
        SELECT rid FROM up)) above (rid)
      """;

  /** The builds of {@code above} that have not ended. */
  private static final String IN_FLIGHT =
      """
      SELECT rid, seq, refreshes FROM build WHERE target_rid = above.rid AND status = 'QUEUED'
      UNION ALL
      SELECT rid, seq, refreshes FROM build WHERE target_rid = above.rid AND status = 'RUNNING'
      """;

  /** Whether some of the refreshes of the build {@code p} has been committed. */
  private static final String HALF_DONE =
      """
      (SELECT count(*) > 0 FROM build WHERE chain_id = ANY (p.refreshes) AND status = 'SUCCEEDED')
      """;

  /**
   * The first builds of {@code above} to fail or be cancelled since it last succeeded, and {@code
   * since} when it has been failing.
   */
  private static final String FAILURES =
      """
      SELECT rid, refreshes, min(ended_at) OVER () AS since FROM (
        SELECT f.rid, f.refreshes, f.ended_at
        FROM (SELECT max(seq) AS seq, max(ended_at) AS ended_at FROM (
                SELECT seq, ended_at FROM build WHERE target_rid = above.rid AND status = 'SUCCEEDED'
                ORDER BY seq DESC LIMIT 1) last) good, LATERAL (
          SELECT * FROM build
          WHERE target_rid = above.rid AND seq > coalesce(good.seq, 0)
            AND status IN ('FAILED', 'CANCELLED') AND ended_at > coalesce(good.ended_at, '-infinity')
          ORDER BY seq LIMIT 100) f) failed
      """;

  /**
   * The builds that the queued build {@code b} waits for. One that needs every input also waits for
   * whatever was queued above it before it. A failure holds nothing back while no other part has
   * arrived.
   */
  static final String AWAITED =
      """
      SELECT awaited.rid FROM %s, LATERAL (
        SELECT rid FROM (%s) p
        WHERE p.refreshes && b.refreshes OR (b.needs_every_input AND p.seq < b.seq)
        UNION ALL
        SELECT rid FROM (%s) p
        WHERE p.since > now() - %s AND p.refreshes && b.refreshes
          AND ((SELECT count(*) > 0 FROM build_cause WHERE build_rid = b.rid) OR %s)
        OFFSET 0) awaited
      """
          .formatted(ABOVE, IN_FLIGHT, FAILURES, MAX_WAIT, HALF_DONE);

  /**
   * Whether the queued {@code build} is old and still waits for a refresh, so that overlapping ones
   * could hold it for ever. One that waits only for a worker, or for its predecessor, is not.
   */
  static final String STARVING =
      """
      (build.queued_at < now() - %s AND EXISTS (SELECT FROM (SELECT build.*) b, LATERAL (%s) above))
      """
          .formatted(MAX_WAIT, AWAITED);

  private Refreshes() {}

  /**
   * Returns the chain for the builds that are about to be requested. An ontology's refreshes start
   * in turn, so whoever comes second sees what the first has queued.
   *
   * @param handle in a READ COMMITTED transaction, which should end soon
   */
  public static String begin(Handle handle, String ontologyRid) {
    handle.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'");
    AdvisoryLock.REFRESHES.lockForTransaction(handle, ontologyRid);
    return Rids.newChain(ontologyRid);
  }

  /**
   * The build that can stand in a refresh for an import which is not requested again: one that is
   * under way, or has just failed. It cannot commit before this transaction does.
   */
  public static Optional<Build> join(Handle handle, String importRid) {
    return Builds.select(
            handle,
            """
            rid = (SELECT rid FROM build WHERE target_rid = ? ORDER BY seq DESC LIMIT 1)
            AND status <> 'SUCCEEDED' AND coalesce(ended_at, now()) > now() - %s
            FOR NO KEY UPDATE
            """
                .formatted(MAX_WAIT),
            importRid)
        .stream()
        .findFirst();
  }

  /** Makes one refresh of builds that this transaction has requested or joined. */
  public static void unite(Handle handle, List<Build> builds) {
    handle
        .createUpdate(
            """
            UPDATE build SET refreshes = ARRAY(SELECT DISTINCT unnest(refreshes || CAST(:chains AS text[])))
            WHERE rid = ANY (:rids) AND NOT refreshes @> CAST(:chains AS text[])
            """)
        .bindArray("chains", String.class, builds.stream().map(Build::chainId).distinct().toList())
        .bindArray("rids", String.class, builds.stream().map(Build::rid).toList())
        .execute();
  }

  /** The builds above a queued one that keep it in the queue. */
  public static List<Build> awaitedBy(Handle handle, String buildRid) {
    return Builds.select(
        handle,
        """
        rid = ANY (ARRAY(SELECT above.rid FROM build b, LATERAL (%s) above
                         WHERE b.rid = ? AND b.status = 'QUEUED'))
        ORDER BY seq
        """
            .formatted(AWAITED),
        buildRid);
  }

  /** The failed builds that keep a queued one waiting, however far above, with no retry coming. */
  public static List<Build> failuresHolding(Handle handle, Build build) {
    List<Build> failures = new ArrayList<>();
    collectFailures(handle, build, new HashSet<>(), failures);
    return failures;
  }

  /** The other chains whose builds are in one refresh with this chain's imports. */
  public static List<String> joinedBy(Handle handle, String ontologyRid, String chainId) {
    return handle
        .select(
            """
            SELECT DISTINCT other FROM build, unnest(refreshes) other
            WHERE ontology_rid = ? AND chain_id = ? AND reads_source AND other <> chain_id
            """,
            ontologyRid,
            Rids.printable(chainId))
        .mapTo(String.class)
        .list();
  }

  /**
   * Those that a build's commit passes on to its followers: its own, and those of the failures that
   * it makes up for. Nothing can join the build from now on.
   */
  static List<String> passedOnBy(Handle handle, String buildRid) {
    handle.execute("SELECT FROM build WHERE rid = ? FOR NO KEY UPDATE", buildRid);
    return handle
        .select(
            """
            SELECT unnest(refreshes) FROM build WHERE rid = ?
            UNION
            SELECT unnest(p.refreshes)
            FROM (SELECT target_rid FROM build WHERE rid = ?) above (rid), LATERAL (%s) p
            """
                .formatted(FAILURES),
            buildRid,
            buildRid)
        .mapTo(String.class)
        .list();
  }

  /** Those above a target of which a part has been committed, and the rest is under way. */
  static List<String> halfDoneAbove(Handle handle, String targetRid) {
    return handle
        .select(
            """
            SELECT DISTINCT unnest(p.refreshes)
            FROM (SELECT CAST(? AS text)) b (target_rid), %s, LATERAL (%s) p WHERE %s
            """
                .formatted(ABOVE, IN_FLIGHT, HALF_DONE),
            targetRid)
        .mapTo(String.class)
        .list();
  }

  private static void collectFailures(
      Handle handle, Build build, Set<String> seen, List<Build> failures) {
    if (build.status() != BuildStatus.QUEUED || !build.kind().waitsForUpstream()) {
      return;
    }
    for (Build awaited : awaitedBy(handle, build.rid())) {
      if (seen.add(awaited.targetRid())) {
        List<Build> inFlight = Builds.inFlight(handle, awaited.targetRid());
        inFlight.forEach(each -> collectFailures(handle, each, seen, failures));
        if (inFlight.isEmpty()) {
          Builds.of(handle, awaited.targetRid(), 1).stream()
              .filter(latest -> latest.error() != null)
              .forEach(failures::add);
        }
      }
    }
  }
}
