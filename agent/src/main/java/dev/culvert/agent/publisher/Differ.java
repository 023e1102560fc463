package dev.culvert.agent.publisher;

import dev.culvert.agent.publisher.Entry.Kind;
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
final class Differ implements OutputReader.Sink {
  private static final Logger LOG = LoggerFactory.getLogger(Differ.class);

  private final Ledger ledger;
  private final KeyIndex index;
  private final Signal signal;
  private final LongSupplier unsentBytes;
  private final long spoolLimit;
  private final HeldBack heldBack;
  private boolean inArray;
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

  @Override
  public void beginArray() {
    inArray = true;
    synchronized (ledger) {
      ledger.seen().clear();
      ledger.unchanged().clear();
    }
  }

  @Override
  public void row(Row row) {
    rows++;
    awaitRoom();
    Kind kind = row.deleted() ? Kind.DELETE : Kind.PUT;
    Entry change =
        new Entry(kind, 0, 0, row.id(), row.hash(), row.deleted() ? Entry.NO_ROW : row.json());
    synchronized (ledger) {
      int slot = index.find(row.id());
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

  @Override
  public void endArray(boolean complete) {
    if (complete) {
      deleteUnseen();
    }
    release();
    inArray = false;
    synchronized (ledger) {
      if (complete && !ledger.isVerified()) {
        ledger.record(Kind.COMPLETE, Entry.NO_KEY, 0, Entry.NO_ROW);
      } else if (complete) {
        // A comparison may have brought the platform's keys in while the rows were released.
        deleteUnseen();
      }
    }
  }

  @Override
  public void pause() {
    ledger.write();
  }

  private void deleteUnseen() {
    synchronized (ledger) {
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
            if (slot == KeyIndex.NONE || !ledger.unchanged().get(slot)) {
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
      } else if (index.size(slot) == Entry.HEADER_BYTES) {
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
