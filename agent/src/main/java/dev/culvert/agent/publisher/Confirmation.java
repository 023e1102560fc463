package dev.culvert.agent.publisher;

import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Keeps an array from deleting until its adapter has shown that it meant it, since many a script
 * prints {@code []} and then fails. The adapter shows that by printing another row or array, by
 * running on for a while, or by ending well.
 */
final class Confirmation implements OutputReader.Sink {
  private final Differ differ;
  private final long graceNanos;

  /** Whether the differ holds a whole array that it has not been told the end of. */
  private boolean pending;

  /** Whether a later array has begun, of which the differ has not been told. */
  private boolean begun;

  /** Whether a row or an array has been read since the adapter last ran on for the grace period. */
  private boolean printed;

  private long printedAt;

  Confirmation(Differ differ, Duration grace) {
    this.differ = differ;
    this.graceNanos = grace.toNanos();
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
      begun = true;
    } else {
      differ.beginArray();
    }
  }

  @Override
  public synchronized void row(Row row) {
    settle(true);
    differ.row(row);
    if (!printed) {
      startGrace();
    }
  }

  @Override
  public synchronized void rejected(KeyId key) {
    differ.rejected(key);
  }

  @Override
  public synchronized void endArray(boolean complete) {
    if (begun && !complete) {
      begun = false;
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

  private void settle(boolean confirmed) {
    if (pending) {
      pending = false;
      differ.endArray(confirmed);
    }
    if (begun) {
      begun = false;
      differ.beginArray();
    }
  }
}
