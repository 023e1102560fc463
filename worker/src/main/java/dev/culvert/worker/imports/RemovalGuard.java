package dev.culvert.worker.imports;

import dev.culvert.store.connectivity.RemovalHold;
import dev.culvert.store.connectivity.RemovalHolds;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Keeps a sudden loss of rows from being committed until a later read has found it too. */
final class RemovalGuard {
  private RemovalGuard() {}

  /**
   * Returns if the read may be committed, and else records the hold and fails.
   *
   * @param readAt when the read began, which is the moment that it shows, however long it took
   */
  static void check(
      Database database, ImportJob job, StagedRead read, Instant readAt, Instant now) {
    long before = job.latest() == null ? 0 : job.latest().rows();
    long after = read.outcome().rows();
    if (job.definition().maxRemovedPercent() != null || !RemovalHold.isSuddenLoss(before, after)) {
      return;
    }
    List<String> hidden = read.tables().rowSecurity();
    Optional<RemovalHold> earlier =
        database
            .query(handle -> RemovalHolds.find(handle, job.build().targetRid()))
            .filter(hold -> hold.agreesWith(before, after, readAt));
    if (earlier.isEmpty()) {
      RemovalHold hold = new RemovalHold(now, after, job.build().full(), null);
      database.useTransaction(handle -> RemovalHolds.start(handle, job.build().targetRid(), hold));
    } else if (earlier.get().hasWaited(readAt) && hidden.isEmpty()) {
      return;
    }
    String loss =
        "import \"%s\" would leave %s of its dataset's %s rows, so nothing was committed"
            .formatted(job.definition().apiName(), after, before);
    String force =
        "culvert connectivity execute %s %s%s --force"
            .formatted(
                job.connection().resource().apiName(),
                job.definition().apiName(),
                job.build().full() ? " --reconcile" : "");
    throw hidden.isEmpty()
        ? new CulvertException(
            ErrorCode.REMOVAL_HELD,
            loss,
            "The source may be reloading. Culvert reads again %s minutes after it first saw this, and commits if that agrees. To commit now: %s"
                .formatted(RemovalHold.WAIT.toMinutes(), force))
        : new CulvertException(
            ErrorCode.REMOVAL_HELD,
            loss + "; row-level security is on for " + String.join(", ", hidden),
            "Give the account a policy that shows it the rows, or BYPASSRLS. If they are meant to go: "
                + force);
  }
}
