package dev.culvert.agent.publisher;

import dev.culvert.proto.v1.PublishWelcome;
import dev.culvert.proto.v1.SpoolPosition;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out, from a welcome, where in the spool to go on. */
final class Resumption {
  private static final Logger LOG = LoggerFactory.getLogger(Resumption.class);

  private final StateDirectory state;
  private final Spool spool;
  private final Ledger ledger;

  Resumption(StateDirectory state, Spool spool, Ledger ledger) {
    this.state = state;
    this.spool = spool;
    this.ledger = ledger;
  }

  Batcher resume(Session session, PublishWelcome welcome) throws IOException {
    SpoolPosition platform =
        welcome.getStoredCount() == 0 ? SpoolPosition.getDefaultInstance() : welcome.getStored(0);
    Bookmark before = state.bookmark();
    Map<Long, Long> storedThrough = new HashMap<>();
    welcome.getStoredList().forEach(each -> storedThrough.put(each.getRun(), each.getOffset()));
    Bookmark caughtUp = passStoredEntries(before, platform, storedThrough);
    Bookmark after = caughtUp.storedAt(platform, welcome.getVersion());
    boolean missedRefusal = welcome.getLastRefusal() > before.version();
    if (missedRefusal && caughtUp.platform().equals(platform)) {
      ledger.noteRefusal();
    }
    if (caughtUp.platform().equals(platform) && !before.mustCompare() && !missedRefusal) {
      state.advance(after);
      ledger.setVerified();
      return new Batcher(spool, after, welcome.getLimits(), null);
    }
    boolean restored = welcome.getVersion() < before.version();
    LOG.info(
        "{} Comparing row hashes.",
        restored
            ? "The platform has less than it acknowledged, as after a restore."
            : "The stream is not where this --state left it.");
    Comparison comparison = new Comparison(ledger, spool, state.path().resolve("platform-keys"));
    comparison.fetchHashes(session);
    synchronized (ledger) {
      comparison.reconcile(caughtUp, restored, storedThrough.keySet());
      spool.sync();
      state.save(after.comparedAt(spool.written()));
      state.sync();
      ledger.setVerified();
    }
    return new Batcher(spool, state.bookmark(), welcome.getLimits(), comparison);
  }

  /** Moves the bookmark past the entries that the platform stored without our hearing of it. */
  private Bookmark passStoredEntries(
      Bookmark from, SpoolPosition platform, Map<Long, Long> storedThrough) throws IOException {
    Bookmark bookmark = from;
    try (SpoolCursor cursor = new SpoolCursor(spool, from.settled())) {
      long end = spool.written();
      for (Entry entry;
          !bookmark.platform().equals(platform) && (entry = cursor.next(end)) != null; ) {
        if (cursor.offset() <= storedThrough.getOrDefault(entry.run(), 0L)) {
          SpoolPosition.Builder stored =
              SpoolPosition.newBuilder().setRun(entry.run()).setOffset(cursor.offset());
          bookmark = bookmark.storedAt(stored.build(), from.version()).settledAt(cursor.offset());
        }
      }
    }
    return bookmark;
  }
}
