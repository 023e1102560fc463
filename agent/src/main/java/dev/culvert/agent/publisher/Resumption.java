package dev.culvert.agent.publisher;

import dev.culvert.proto.v1.PublishWelcome;
import dev.culvert.proto.v1.SpoolPosition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out, from a welcome, where in the spool to go on. */
final class Resumption {
  private static final Logger LOG = LoggerFactory.getLogger(Resumption.class);

  private final StateDirectory state;
  private final Spool spool;
  private final Ledger ledger;
  private final RunHistory history;
  private volatile boolean inputSetAside;

  Resumption(StateDirectory state, Spool spool, Ledger ledger, RunHistory history) {
    this.state = state;
    this.spool = spool;
    this.ledger = ledger;
    this.history = history;
  }

  List<Long> ownRuns() {
    return history.ids();
  }

  /** Whether some of what this run has read was set aside, because it was replaced meanwhile. */
  boolean hasSetInputAside() {
    return inputSetAside;
  }

  Batcher resume(Session session, PublishWelcome welcome) throws IOException {
    SpoolPosition platform =
        welcome.getStoredCount() == 0 ? SpoolPosition.getDefaultInstance() : welcome.getStored(0);
    Bookmark before = state.bookmark();
    Map<Long, Long> storedThrough = new HashMap<>();
    welcome.getStoredList().forEach(each -> storedThrough.put(each.getRun(), each.getOffset()));
    Bookmark caughtUp = passStoredEntries(before, platform, storedThrough);
    if (history.wasReplaced(welcome, platform, caughtUp)
        || isOverwritten(caughtUp, platform, storedThrough)) {
      long end = setAside(welcome, caughtUp.settled());
      caughtUp = caughtUp.storedAt(platform, welcome.getVersion()).settledAt(end).damaged();
      spool.sync();
      state.save(caughtUp);
      state.sync();
    }
    history.noteHeld(welcome);
    Bookmark after = caughtUp.storedAt(platform, welcome.getVersion());
    boolean missedRefusal = welcome.getLastRefusal() > caughtUp.version();
    if (missedRefusal && caughtUp.platform().equals(platform)) {
      ledger.noteRefusal();
    }
    if (caughtUp.platform().equals(platform) && !caughtUp.mustCompare() && !missedRefusal) {
      state.advance(after);
      ledger.setVerified();
      return new Batcher(spool, after, welcome.getLimits(), null);
    }
    boolean restored = welcome.getVersion() < caughtUp.version();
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

  /**
   * Whether the next unsent change is of a run that was stored before another was. This tells even
   * if the bookmark has since been moved to the other's position, as a 0.1.0 publisher does.
   */
  private boolean isOverwritten(
      Bookmark from, SpoolPosition platform, Map<Long, Long> storedThrough) throws IOException {
    try (SpoolCursor cursor = new SpoolCursor(spool, from.settled())) {
      long end = spool.written();
      for (Entry entry; (entry = cursor.next(end)) != null; ) {
        if (entry.kind().isChange()) {
          return entry.run() != platform.getRun() && storedThrough.containsKey(entry.run());
        }
      }
    }
    return false;
  }

  /** Keeps what is unsent and may be older than the stream in a file. Returns where that ends. */
  private long setAside(PublishWelcome welcome, long settled) throws IOException {
    long runStart = ledger.runStart();
    long end = history.isNewest(welcome) && !ledger.isVerified() ? runStart : ledger.restart();
    Optional<Path> file = ReplacedFile.write(state.path(), spool, settled, end);
    LOG.warn(
        "Another publisher has replaced this one on stream {}, which this one now takes back. {}",
        welcome.getStreamName(),
        file.map(path -> "Its unsent changes are out of date, and are set aside in " + path + ".")
            .orElse("It sends only what is printed from now on."));
    if (file.isPresent() && end > runStart) {
      inputSetAside = true;
    }
    return Math.max(settled, end);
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
