package dev.culvert.agent.publisher;

import dev.culvert.agent.publisher.Entry.Kind;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records in the ledger how what the adapter prints differs from it.
 *
 * <p>An array's changes are held back until it ends. Its deletions then go first, which makes room
 * in a full stream, and a key that it lists twice does not flicker at every poll.
 */
final class Differ {
  private static final Logger LOG = LoggerFactory.getLogger(Differ.class);

  private final Ledger ledger;
  private final KeyIndex index;
  private final Signal signal;
  private final LongSupplier unsentBytes;
  private final long spoolLimit;
  private final HeldBack heldBack;
  private boolean inArray;

  /** {@link Ledger#restarts} when the array began. If that has moved, the array is out of date. */
  private int arrayRestarts;

  private boolean droppedArray;
  private boolean warnedFull;
  private long rows;

  Differ(Ledger ledger, Signal signal, LongSupplier unsentBytes, long spoolLimit, Path scratch) {
    this.ledger = ledger;
    this.index = ledger.index();
    this.signal = signal;
    this.unsentBytes = unsentBytes;
    this.spoolLimit = spoolLimit;
    this.heldBack = new HeldBack(scratch);
  }

  long rows() {
    return rows;
  }

  /** Whether an array was left out, because the publisher was replaced while reading it. */
  boolean hasDroppedArray() {
    return droppedArray;
  }

  void beginArray() {
    inArray = true;
    synchronized (ledger) {
      arrayRestarts = ledger.restarts();
      ledger.seen().clear();
      ledger.unchanged().clear();
    }
  }

  void row(Row row) {
    rows++;
    Kind kind = row.deleted() ? Kind.DELETE : Kind.PUT;
    take(new Entry(kind, 0, 0, row.id(), row.hash(), row.deleted() ? Entry.NO_ROW : row.json()));
  }

  /** The key's latest row was set aside. The platform is told that, and none of the row. */
  void rejected(KeyId key) {
    take(new Entry(Kind.PUT, 0, 0, key, Row.REJECTED_HASH, Entry.NO_ROW));
  }

  private void take(Entry change) {
    awaitRoom();
    synchronized (ledger) {
      if (isOutOfDate()) {
        return;
      }
      int slot = index.find(change.key());
      boolean same = isSame(change, slot);
      if (inArray && slot != KeyIndex.NONE) {
        ledger.seen().set(slot);
        ledger.unchanged().set(slot, same);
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
    synchronized (ledger) {
      return !ledger.isVerified() || ledger.seen().cardinality() < index.count();
    }
  }

  /** If {@code complete}, the rows since {@link #beginArray} are all the rows there are. */
  void endArray(boolean complete) {
    if (complete) {
      deleteUnseen();
    }
    release();
    synchronized (ledger) {
      droppedArray |= isOutOfDate();
      if (complete && !ledger.isVerified() && !isOutOfDate()) {
        ledger.record(Kind.COMPLETE, Entry.NO_KEY, 0, Entry.NO_ROW);
      } else if (complete) {
        // A comparison may have brought the platform's keys in while the rows were released.
        deleteUnseen();
      }
    }
    inArray = false;
  }

  void pause() {
    ledger.write();
  }

  private boolean isOutOfDate() {
    return inArray && arrayRestarts != ledger.restarts();
  }

  private void deleteUnseen() {
    synchronized (ledger) {
      if (isOutOfDate()) {
        return;
      }
      // A key that was new when it was held back may have come in by a comparison since.
      heldBack.forEach(change -> see(index.find(change.key())));
      for (int slot = index.slotFrom(0); slot != KeyIndex.NONE; slot = index.slotFrom(slot + 1)) {
        if (!ledger.seen().get(slot)) {
          ledger.record(Kind.DELETE, index.key(slot), 0, Entry.NO_ROW);
        }
      }
    }
  }

  private void release() {
    heldBack.forEach(
        change -> {
          awaitRoom();
          synchronized (ledger) {
            int slot = index.find(change.key());
            if (!isOutOfDate() && (slot == KeyIndex.NONE || !ledger.unchanged().get(slot))) {
              see(record(change, slot));
            }
          }
        });
    heldBack.clear();
  }

  private void see(int slot) {
    if (slot != KeyIndex.NONE) {
      ledger.seen().set(slot);
    }
  }

  private boolean isSame(Entry change, int slot) {
    return change.kind() == Kind.PUT && slot != KeyIndex.NONE && index.hash(slot) == change.hash();
  }

  /** Returns the key's slot afterwards. */
  private int record(Entry change, int slot) {
    Kind kind = change.kind();
    if (kind == Kind.DELETE && slot == KeyIndex.NONE) {
      if (ledger.isVerified()) {
        return slot;
      }
      kind = Kind.ABSENT;
    } else if (isSame(change, slot)) {
      if (!ledger.isVerified() && !ledger.isFromThisRun(slot)) {
        kind = Kind.SAME;
      } else if (index.size(slot) < change.size()) {
        kind = Kind.HELD;
      } else {
        return slot;
      }
    }
    return ledger.record(kind, change.key(), change.hash(), change.row());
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
    ledger.write();
    signal.await(() -> unsentBytes.getAsLong() < spoolLimit);
  }
}
