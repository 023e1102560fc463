package dev.culvert.agent.publisher;

import dev.culvert.agent.publisher.SpoolEntry.Kind;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records in the local stream how what the adapter prints differs from it.
 *
 * <p>An array's changes are held back until it ends. Its deletions then go first, which makes room
 * in a full stream, and a key that it lists twice does not flicker at every poll.
 */
final class Differ {
  private static final Logger LOG = LoggerFactory.getLogger(Differ.class);

  private final LocalStream local;
  private final SpoolIndex index;
  private final Signal signal;
  private final LongSupplier unsentBytes;
  private final long spoolLimit;
  private final PendingChanges heldBack;
  private boolean inArray;

  /**
   * {@link LocalStream#restarts} when the array began. If that has moved, the array is out of date.
   */
  private int arrayRestarts;

  private boolean droppedArray;
  private boolean warnedFull;

  Differ(
      LocalStream local, Signal signal, LongSupplier unsentBytes, long spoolLimit, Path scratch) {
    this.local = local;
    this.index = local.index();
    this.signal = signal;
    this.unsentBytes = unsentBytes;
    this.spoolLimit = spoolLimit;
    this.heldBack = new PendingChanges(scratch);
  }

  /** Whether an array was left out, because the publisher was replaced while reading it. */
  boolean hasDroppedArray() {
    return droppedArray;
  }

  void beginArray() {
    inArray = true;
    synchronized (local) {
      arrayRestarts = local.restarts();
      local.seen().clear();
      local.unchanged().clear();
    }
  }

  /** What the adapter printed for a key, in the array if one has begun and not ended. */
  void take(SpoolEntry change) {
    awaitRoom();
    synchronized (local) {
      if (isOutOfDate()) {
        return;
      }
      int slot = index.find(change.key());
      boolean same = isSame(change, slot);
      if (inArray && slot != SpoolIndex.NONE) {
        local.seen().set(slot);
        local.unchanged().set(slot, same);
      }
      if (same || !inArray) {
        record(change, slot);
        return;
      }
    }
    if (!heldBack.add(change) || heldBack.bytes() + unsentBytes.getAsLong() >= spoolLimit) {
      release();
    }
  }

  /** Whether the array that has been read may delete anything, if it is complete. */
  boolean wouldDelete() {
    synchronized (local) {
      return !local.isVerified() || local.seen().cardinality() < index.count();
    }
  }

  /** If {@code complete}, the rows since {@link #beginArray} are all the rows there are. */
  void endArray(boolean complete) {
    if (complete) {
      deleteUnseen();
    }
    release();
    synchronized (local) {
      droppedArray |= isOutOfDate();
      if (complete && !local.isVerified() && !isOutOfDate()) {
        local.record(Kind.COMPLETE, SpoolEntry.NO_KEY, 0, SpoolEntry.NO_ROW);
      } else if (complete) {
        // A comparison may have brought the platform's keys in while the rows were released.
        deleteUnseen();
      }
    }
    inArray = false;
  }

  void pause() {
    local.write();
  }

  private boolean isOutOfDate() {
    return inArray && arrayRestarts != local.restarts();
  }

  private void deleteUnseen() {
    synchronized (local) {
      if (isOutOfDate()) {
        return;
      }
      // A key that was new when it was held back may have come in by a comparison since.
      heldBack.forEach(change -> see(index.find(change.key())));
      for (int slot = index.slotFrom(0); slot != SpoolIndex.NONE; slot = index.slotFrom(slot + 1)) {
        if (!local.seen().get(slot)) {
          local.record(Kind.DELETE, index.key(slot), 0, SpoolEntry.NO_ROW);
        }
      }
    }
  }

  private void release() {
    heldBack.forEach(
        change -> {
          awaitRoom();
          synchronized (local) {
            int slot = index.find(change.key());
            if (!isOutOfDate() && (slot == SpoolIndex.NONE || !local.unchanged().get(slot))) {
              see(record(change, slot));
            }
          }
        });
    heldBack.clear();
  }

  private void see(int slot) {
    if (slot != SpoolIndex.NONE) {
      local.seen().set(slot);
    }
  }

  private boolean isSame(SpoolEntry change, int slot) {
    return change.kind() == Kind.PUT
        && slot != SpoolIndex.NONE
        && index.hash(slot) == change.hash();
  }

  /** Returns the key's slot afterwards. */
  private int record(SpoolEntry change, int slot) {
    Kind kind = change.kind();
    if (kind == Kind.DELETE && slot == SpoolIndex.NONE) {
      if (local.isVerified()) {
        return slot;
      }
      kind = Kind.ABSENT;
    } else if (isSame(change, slot)) {
      if (!local.isVerified() && !local.isFromThisRun(slot)) {
        kind = Kind.SAME;
      } else if (index.size(slot) < change.size()) {
        kind = Kind.HELD;
      } else {
        return slot;
      }
    }
    return local.record(kind, change.key(), change.hash(), change.row());
  }

  private void awaitRoom() {
    if (unsentBytes.getAsLong() < spoolLimit) {
      return;
    }
    if (!warnedFull) {
      warnedFull = true;
      LOG.warn(
          "LIMIT_EXCEEDED: the spool holds its --spool-limit of {} bytes. The adapter is read only"
              + " as fast as the platform takes them.",
          spoolLimit);
    }
    local.write();
    signal.await(() -> unsentBytes.getAsLong() < spoolLimit);
  }
}
