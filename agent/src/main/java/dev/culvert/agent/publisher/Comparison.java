package dev.culvert.agent.publisher;

import com.google.protobuf.ByteString;
import dev.culvert.agent.publisher.Entry.Kind;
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
 * Brings the ledger and the platform together after one has lost its state.
 *
 * <p>What the adapter printed and is still unsent always stands. For every other key the side that
 * kept its state is right: a restored platform is sent the rows that it lacks, and a publisher
 * whose directory is new, old or damaged takes the platform's hashes. A crash part-way only repeats
 * it.
 */
final class Comparison {
  private final Ledger ledger;
  private final Spool spool;
  private final KeyIndex ours;
  private final KeyIndex theirs;

  /** Slots of {@code ours} and of {@code theirs} that need nothing more. */
  private final BitSet oursDone = new BitSet();

  private final BitSet theirsDone = new BitSet();

  Comparison(Ledger ledger, Spool spool, Path scratch) {
    this.ledger = ledger;
    this.spool = spool;
    this.ours = ledger.index();
    this.theirs = new KeyIndex(scratch);
  }

  void fetchHashes(Session session) {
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
   * Call with the ledger locked.
   *
   * @param storedRuns the runs of which the platform has stored anything
   */
  void reconcile(Bookmark bookmark, boolean platformWasRestored, Set<Long> storedRuns)
      throws IOException {
    ledger.write();
    long end = spool.written();
    boolean sawAllKeys = noteUnsent(bookmark.settled(), end, storedRuns);
    if (platformWasRestored) {
      resendRows(end);
    }
    for (int slot = ours.slotFrom(0); slot != KeyIndex.NONE; slot = ours.slotFrom(slot + 1)) {
      int their = theirs.find(ours.key(slot));
      if (their != KeyIndex.NONE) {
        theirsDone.set(their);
      }
      if (oursDone.get(slot)) {
        continue;
      }
      if (their == KeyIndex.NONE) {
        ledger.record(Kind.NOT_HELD, ours.key(slot), 0, Entry.NO_ROW);
      } else if (theirs.hash(their) != ours.hash(slot)) {
        ledger.record(Kind.HELD, ours.key(slot), theirs.hash(their), Entry.NO_ROW);
      }
    }
    boolean othersAreGone = sawAllKeys || (platformWasRestored && !bookmark.mustCompare());
    for (int slot = theirs.slotFrom(0); slot != KeyIndex.NONE; slot = theirs.slotFrom(slot + 1)) {
      if (!theirsDone.get(slot)) {
        Kind kind = othersAreGone ? Kind.DELETE : Kind.HELD;
        ledger.record(kind, theirs.key(slot), theirs.hash(slot), Entry.NO_ROW);
      }
    }
    // Its digest tells the next start that whatever was lost before it has been made up for.
    ledger.record(Kind.NOT_HELD, Entry.NO_KEY, 0, Entry.NO_ROW);
    ledger.write();
  }

  /**
   * Returns whether a complete array is among the unsent entries. A run's arrays have had their
   * effect before anything of it is stored, so one from a stored run is in an old copy of the
   * spool.
   */
  private boolean noteUnsent(long from, long end, Set<Long> storedRuns) throws IOException {
    boolean complete = false;
    try (SpoolCursor cursor = new SpoolCursor(spool, from)) {
      for (Entry entry; (entry = cursor.next(end)) != null; ) {
        complete |=
            entry.kind() == Kind.COMPLETE
                && !storedRuns.contains(entry.run())
                && ledger.hasWholeArray(cursor.offset());
        int their = theirs.find(entry.key());
        if (entry.kind().isPrinted() && their != KeyIndex.NONE) {
          theirsDone.set(their);
        }
        if (entry.kind().isPrinted() && ledger.isLatest(entry, cursor.offset())) {
          oursDone.set(ours.find(entry.key()));
        }
      }
    }
    return complete;
  }

  private void resendRows(long end) throws IOException {
    try (SpoolCursor cursor = new SpoolCursor(spool, spool.start())) {
      for (Entry entry; (entry = cursor.next(end)) != null; ) {
        if ((entry.row().length > 0 || entry.hash() == Row.REJECTED_HASH)
            && ledger.isLatest(entry, cursor.offset())
            && !oursDone.get(ours.find(entry.key()))
            && !theyHave(entry)) {
          oursDone.set(ledger.record(Kind.PUT, entry.key(), entry.hash(), entry.row()));
        }
      }
    }
  }

  /** Asked of each unsent entry in turn, as it is about to be sent. */
  boolean isNeedless(Entry entry) {
    if (entry.kind().addsKey() && theyHave(entry)) {
      return true;
    }
    int their = theirs.find(entry.key());
    if (their != KeyIndex.NONE) {
      theirs.remove(their);
    }
    return false;
  }

  private boolean theyHave(Entry entry) {
    int their = theirs.find(entry.key());
    return their != KeyIndex.NONE && theirs.hash(their) == entry.hash();
  }
}
