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
  private final LocalStream local;
  private final RunsFile history;
  private volatile boolean inputSetAside;

  Resumption(StateDirectory state, Spool spool, LocalStream local, RunsFile history) {
    this.state = state;
    this.spool = spool;
    this.local = local;
    this.history = history;
  }

  List<Long> ownRuns() {
    return history.ids();
  }

  /** Whether some of what this run has read was set aside, because it was replaced meanwhile. */
  boolean hasSetInputAside() {
    return inputSetAside;
  }

  Batcher resume(UplinkCall session, PublishWelcome welcome) throws IOException {
    SpoolPosition platform =
        welcome.getStoredCount() == 0 ? SpoolPosition.getDefaultInstance() : welcome.getStored(0);
    Checkpoint before = state.checkpoint();
    Map<Long, Long> storedThrough = new HashMap<>();
    welcome.getStoredList().forEach(each -> storedThrough.put(each.getRun(), each.getOffset()));
    Checkpoint caughtUp = passStoredEntries(before, platform, storedThrough);
    if (history.wasReplaced(welcome, platform, caughtUp)
        || isOverwritten(caughtUp, platform, storedThrough)) {
      long end = setAside(welcome, caughtUp.settled());
      caughtUp = caughtUp.storedAt(platform, welcome.getVersion()).settledAt(end).damaged();
      spool.sync();
      state.save(caughtUp);
      state.sync();
    }
    history.noteHeld(welcome);
    Checkpoint after = caughtUp.storedAt(platform, welcome.getVersion());
    boolean missedRefusal = welcome.getLastRefusal() > caughtUp.version();
    if (missedRefusal && caughtUp.platform().equals(platform)) {
      local.noteRefusal();
    }
    if (caughtUp.platform().equals(platform) && !caughtUp.mustCompare() && !missedRefusal) {
      state.advance(after);
      local.setVerified();
      return new Batcher(spool, after, welcome.getLimits(), null);
    }
    boolean restored = welcome.getVersion() < caughtUp.version();
    LOG.info(
        "{} Comparing row hashes.",
        restored
            ? "The platform has less than it acknowledged, as after a restore."
            : "The stream is not where this --state left it.");
    Resync resync = new Resync(local, spool, state.path().resolve("platform-keys"));
    resync.fetchHashes(session);
    synchronized (local) {
      resync.reconcile(caughtUp, restored, storedThrough.keySet());
      spool.sync();
      state.save(after.comparedAt(spool.written()));
      state.sync();
      local.setVerified();
    }
    return new Batcher(spool, state.checkpoint(), welcome.getLimits(), resync);
  }

  /**
   * Whether the next unsent change is of a run that was stored before another was. This tells even
   * if the checkpoint has since been moved to the other's position, as a 0.1.0 publisher does.
   */
  private boolean isOverwritten(
      Checkpoint from, SpoolPosition platform, Map<Long, Long> storedThrough) throws IOException {
    try (SpoolCursor cursor = new SpoolCursor(spool, from.settled())) {
      long end = spool.written();
      for (SpoolEntry entry; (entry = cursor.next(end)) != null; ) {
        if (entry.kind().isChange()) {
          return entry.run() != platform.getRun() && storedThrough.containsKey(entry.run());
        }
      }
    }
    return false;
  }

  /** Keeps what is unsent and may be older than the stream in a file. Returns where that ends. */
  private long setAside(PublishWelcome welcome, long settled) throws IOException {
    long runStart = local.runStart();
    long end = history.isNewest(welcome) && !local.isVerified() ? runStart : local.restart();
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

  /** Moves the checkpoint past the entries that the platform stored without our hearing of it. */
  private Checkpoint passStoredEntries(
      Checkpoint from, SpoolPosition platform, Map<Long, Long> storedThrough) throws IOException {
    Checkpoint checkpoint = from;
    try (SpoolCursor cursor = new SpoolCursor(spool, from.settled())) {
      long end = spool.written();
      for (SpoolEntry entry;
          !checkpoint.platform().equals(platform) && (entry = cursor.next(end)) != null; ) {
        if (cursor.offset() <= storedThrough.getOrDefault(entry.run(), 0L)) {
          SpoolPosition.Builder stored =
              SpoolPosition.newBuilder().setRun(entry.run()).setOffset(cursor.offset());
          checkpoint =
              checkpoint.storedAt(stored.build(), from.version()).settledAt(cursor.offset());
        }
      }
    }
    return checkpoint;
  }
}
