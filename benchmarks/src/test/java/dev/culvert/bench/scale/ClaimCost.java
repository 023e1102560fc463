package dev.culvert.bench.scale;

import dev.culvert.bench.Report;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.Claims;
import dev.culvert.store.builds.Lease;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limits;
import dev.culvert.testing.PostgresServer;
import java.util.EnumSet;
import java.util.List;
import org.jdbi.v3.core.Handle;

/**
 * What taking one build from the queue costs. Workers take turns at it, so it bounds a platform.
 */
final class ClaimCost {
  private static final int ONTOLOGIES = 1000;
  private static final int RUNNING = 200;
  private static final int TURNS = 21;

  private ClaimCost() {}

  static void measure(Figures figures) throws Exception {
    try (Database store = Database.open(PostgresServer.shared().newStoreUrl())) {
      for (int queued : List.of(100, 10_000)) {
        store.execute(handle -> fill(handle, queued));
        double[] millis = new double[TURNS];
        for (int turn = 0; turn < TURNS; turn++) {
          millis[turn] = 1e3 * Report.seconds(() -> store.inTransaction(true, ClaimCost::claim));
        }
        figures.add(
            "Taking a build from a queue of " + queued + ", with " + RUNNING + " running",
            Report.median(millis),
            "ms");
      }
    }
  }

  private static Lease claim(Handle handle) {
    return Claims.next(handle, EnumSet.allOf(BuildKind.class), Limits.DEFAULTS).orElseThrow();
  }

  /** Rows as imports leave them, each of a connection of its own. */
  private static void fill(Handle handle, int queued) {
    handle.execute("DELETE FROM build");
    handle.execute(
        """
        INSERT INTO ontology (rid, api_name)
        SELECT 'ri.ontology.' || n, 'o' || n FROM generate_series(0, ?) n ON CONFLICT DO NOTHING
        """,
        ONTOLOGIES);
    handle.execute(
        """
        INSERT INTO build (rid, ontology_rid, kind, target_rid, target, connection_rid, trigger,
                           in_full, chain_id, status, lease_until)
        SELECT 'ri.build.' || id, 'ri.ontology.' || n % ?, 'IMPORT', 'ri.import.' || id, 'orders',
               'ri.connection.' || id, 'MANUAL', false, id,
               CASE WHEN n <= ? THEN 'RUNNING' ELSE 'QUEUED' END, now() + interval '1 hour'
        FROM generate_series(1, ?) n, md5(n::text) id
        """,
        ONTOLOGIES, RUNNING, RUNNING + queued);
    handle.execute("VACUUM ANALYZE build");
  }
}
