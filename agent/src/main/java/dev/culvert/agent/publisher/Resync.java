package dev.culvert.agent.publisher;

import com.google.protobuf.ByteString;
import dev.culvert.agent.publisher.SpoolEntry.Kind;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.RowHashesRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Set;

/**
 * Brings the local stream and the platform together after one has lost its state.
 *
 * <p>What the adapter printed and is still unsent always stands. For every other key the side that
 * kept its state is right: a restored platform is sent the rows that it lacks, and a publisher
 * whose directory is new, old or damaged takes the platform's hashes. A crash part-way only repeats
 * it.
 */
final class Resync {
  private final LocalStream local;
  private final Spool spool;
  private final SpoolIndex ours;
  private final SpoolIndex theirs;

  /** Slots of {@code ours} and of {@code theirs} that need nothing more. */
  private final BitSet oursDone = new BitSet();

  private final BitSet theirsDone = new BitSet();

  Resync(LocalStream local, Spool spool, Path scratch) {
    this.local = local;
    this.spool = spool;
    this.ours = local.index();
    this.theirs = new SpoolIndex(scratch);
  }

  void fetchHashes(UplinkCall session) {
    ByteString after = ByteString.EMPTY;
    while (true) {
      RowHashesRequest.Builder request = RowHashesRequest.newBuilder().setAfter(after);
      ByteBuffer page =
          session
              .ask(PublishRequest.newBuilder().setHashes(request))
              .getHashes()
              .getEntries()
              .asReadOnlyByteBuffer();
      if (!page.hasRemaining()) {
        return;
      }
      KeyId key;
      do {
        key = KeyId.read(page);
        theirs.put(key, page.getLong(), 0, 0);
      } while (page.hasRemaining());
      after = key.toBytes();
    }
  }

  /**
   * Call with the local stream locked.
   *
   * @param storedRuns the runs of which the platform has stored anything
   */
  void reconcile(Checkpoint checkpoint, boolean platformWasRestored, Set<Long> storedRuns)
      throws IOException {
    local.write();
    long end = spool.written();
    boolean sawAllKeys = noteUnsent(checkpoint.settled(), end, storedRuns);
    if (platformWasRestored) {
      resendRows(end);
    }
    for (int slot = ours.slotFrom(0); slot != SpoolIndex.NONE; slot = ours.slotFrom(slot + 1)) {
      int their = theirs.find(ours.key(slot));
      if (their != SpoolIndex.NONE) {
        theirsDone.set(their);
      }
      if (oursDone.get(slot)) {
        continue;
      }
      if (their == SpoolIndex.NONE) {
        local.record(Kind.NOT_HELD, ours.key(slot), 0, SpoolEntry.NO_ROW);
      } else if (theirs.hash(their) != ours.hash(slot)) {
        local.record(Kind.HELD, ours.key(slot), theirs.hash(their), SpoolEntry.NO_ROW);
      }
    }
    boolean othersAreGone = sawAllKeys || (platformWasRestored && !checkpoint.mustCompare());
    for (int slot = theirs.slotFrom(0); slot != SpoolIndex.NONE; slot = theirs.slotFrom(slot + 1)) {
      if (!theirsDone.get(slot)) {
        Kind kind = othersAreGone ? Kind.DELETE : Kind.HELD;
        local.record(kind, theirs.key(slot), theirs.hash(slot), SpoolEntry.NO_ROW);
      }
    }
    // Its digest tells the next start that whatever was lost before it has been made up for.
    local.record(Kind.NOT_HELD, SpoolEntry.NO_KEY, 0, SpoolEntry.NO_ROW);
    local.write();
  }

  /**
   * Returns whether a complete array is among the unsent entries. A run's arrays have had their
   * effect before anything of it is stored, so one from a stored run is in an old copy of the
   * spool.
   */
  private boolean noteUnsent(long from, long end, Set<Long> storedRuns) throws IOException {
    boolean complete = false;
    try (SpoolCursor cursor = new SpoolCursor(spool, from)) {
      for (SpoolEntry entry; (entry = cursor.next(end)) != null; ) {
        complete |=
            entry.kind() == Kind.COMPLETE
                && !storedRuns.contains(entry.run())
                && local.hasWholeArray(cursor.offset());
        int their = theirs.find(entry.key());
        if (entry.kind().isPrinted() && their != SpoolIndex.NONE) {
          theirsDone.set(their);
        }
        if (entry.kind().isPrinted() && local.isLatest(entry, cursor.offset())) {
          oursDone.set(ours.find(entry.key()));
        }
      }
    }
    return complete;
  }

  private void resendRows(long end) throws IOException {
    try (SpoolCursor cursor = new SpoolCursor(spool, spool.start())) {
      for (SpoolEntry entry; (entry = cursor.next(end)) != null; ) {
        if ((entry.row().length > 0 || entry.hash() == Row.REJECTED_HASH)
            && local.isLatest(entry, cursor.offset())
            && !oursDone.get(ours.find(entry.key()))
            && !theyHave(entry)) {
          oursDone.set(local.record(Kind.PUT, entry.key(), entry.hash(), entry.row()));
        }
      }
    }
  }

  /** Asked of each unsent entry in turn, as it is about to be sent. */
  boolean isNeedless(SpoolEntry entry) {
    if (entry.kind().addsKey() && theyHave(entry)) {
      return true;
    }
    int their = theirs.find(entry.key());
    if (their != SpoolIndex.NONE) {
      theirs.remove(their);
    }
    return false;
  }

  private boolean theyHave(SpoolEntry entry) {
    int their = theirs.find(entry.key());
    return their != SpoolIndex.NONE && theirs.hash(their) == entry.hash();
  }
}
