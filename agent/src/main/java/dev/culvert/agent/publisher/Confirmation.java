package dev.culvert.agent.publisher;

import dev.culvert.agent.publisher.SpoolEntry.Kind;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Keeps an array from deleting until its adapter has shown that it meant it, since many a script
 * prints {@code []} and then fails. The adapter shows that by printing another row or array, by
 * running on for a while, or by ending well. The rows of a later array show nothing until that
 * array is complete, so they are deferred, to keep their place after the deletions.
 */
final class Confirmation implements OutputReader.Sink {
  private static final long NO_ARRAY = -1;

  private final Differ differ;
  private final long graceNanos;

  /** Whether the differ holds a whole array that it has not been told the end of. */
  private boolean pending;

  /** What has been read while an array is pending. */
  private final PendingChanges deferred;

  private long deferredCount;

  /** How many of those came before a later array that is open; {@link #NO_ARRAY} if none is. */
  private long beforeArray = NO_ARRAY;

  /** Whether a row or an array has been read since the adapter last ran on for the grace period. */
  private boolean printed;

  private long printedAt;
  private long rows;

  Confirmation(Differ differ, Duration grace, Path scratch) {
    this.differ = differ;
    this.graceNanos = grace.toNanos();
    this.deferred = new PendingChanges(scratch);
  }

  synchronized long rows() {
    return rows;
  }

  synchronized void endRun(boolean succeeded) {
    settle(succeeded);
    printed = false;
    differ.pause();
  }

  /**
   * Returns whether the adapter has now run on for the grace period after good output. Call it
   * often, from another thread than the one that reads.
   */
  synchronized boolean checkGrace(BooleanSupplier running) {
    if (!printed || System.nanoTime() - printedAt < graceNanos || !running.getAsBoolean()) {
      return false;
    }
    printed = false;
    settle(true);
    differ.pause();
    return true;
  }

  @Override
  public synchronized void beginArray() {
    if (pending) {
      beforeArray = deferredCount;
    } else {
      differ.beginArray();
    }
  }

  @Override
  public synchronized void row(Row row) {
    rows++;
    take(
        row.deleted()
            ? new SpoolEntry(Kind.DELETE, 0, 0, row.id(), row.hash(), SpoolEntry.NO_ROW)
            : new SpoolEntry(Kind.PUT, 0, 0, row.id(), row.hash(), row.json()));
    if (!printed) {
      startGrace();
    }
  }

  @Override
  public synchronized void endSingleRow() {
    settle(true);
  }

  /** The platform is told that the key's latest row was set aside, and none of the row. */
  @Override
  public synchronized void rejected(KeyId key) {
    take(new SpoolEntry(Kind.PUT, 0, 0, key, Row.REJECTED_HASH, SpoolEntry.NO_ROW));
  }

  @Override
  public synchronized void endArray(boolean complete) {
    if (pending && !complete) {
      beforeArray = NO_ARRAY;
      return;
    }
    settle(true);
    pending = complete && differ.wouldDelete();
    if (!pending) {
      differ.endArray(false);
    }
    if (pending || (complete && !printed)) {
      startGrace();
    }
  }

  @Override
  public void pause() {
    differ.pause();
  }

  private void startGrace() {
    printed = true;
    printedAt = System.nanoTime();
  }

  private void take(SpoolEntry change) {
    if (pending) {
      // On a full disk it stays in memory, for no longer than the grace period.
      deferred.add(change);
      deferredCount++;
    } else {
      differ.take(change);
    }
  }

  private void settle(boolean confirmed) {
    if (!pending) {
      return;
    }
    pending = false;
    differ.endArray(confirmed);
    resumeArray();
    deferred.forEach(
        change -> {
          differ.take(change);
          resumeArray();
        });
    deferred.clear();
    deferredCount = 0;
  }

  /** Counts down to the place where the open array began, and tells the differ of it there. */
  private void resumeArray() {
    if (beforeArray != NO_ARRAY && beforeArray-- == 0) {
      differ.beginArray();
    }
  }
}
