package dev.culvert.store.connectivity;

import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Resources;
import java.time.Clock;
import java.time.Instant;
import org.jdbi.v3.core.Handle;

/** Asks for the weekly full read of each APPEND import that is in use. */
public final class Reconciliations {
  private final Database database;
  private final Clock clock;

  public Reconciliations(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  public void requestDue() {
    Instant now = clock.instant();
    for (String rid : database.query(handle -> AppendStates.due(handle, now))) {
      database.useTransaction(handle -> request(handle, rid, now));
    }
  }

  private static void request(Handle handle, String rid, Instant now) {
    // Waits for a change of the definition, which may be the one that turns reconciliation off.
    Resources.byRid(handle, rid).ifPresent(found -> Resources.lock(handle, found.ontologyRid()));
    Import target = Resources.byRid(handle, rid).map(Import::of).orElse(null);
    // A queued build would be turned into the reconciliation, and someone may be waiting for it.
    if (target == null
        || target.definition().incremental() == null
        || target.definition().keepsHistory()
        || Builds.inFlight(handle, rid).stream()
            .anyMatch(build -> build.full() || build.startedAt() == null)) {
      return;
    }
    if (Imports.requestAutomatically(handle, target, Trigger.RECONCILIATION)
        instanceof Imports.Answer.Queued) {
      AppendStates.reconciliationTried(handle, rid, now);
    }
  }
}
