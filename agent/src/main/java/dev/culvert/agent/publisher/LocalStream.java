package dev.culvert.agent.publisher;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.culvert.proto.publishing.KeyId;
import java.io.IOException;
import java.util.BitSet;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the stream will hold once the spool is sent. The spool is the truth and the index is built
 * from it. The latest row of each key stays in the spool after it is sent, for a platform that is
 * restored from a backup; old segments are dropped once those rows are copied out of them.
 *
 * <p>Synchronize on it to use the index or to do several things as one.
 */
final class LocalStream {
  private static final Logger LOG = LoggerFactory.getLogger(LocalStream.class);
  private static final int MAX_UNWRITTEN_BYTES = 4 << 20;

  private final StateDirectory state;
  private final Spool spool;
  private final Signal signal;
  private final long run;
  private final SpoolIndex index;
  private final BitSet seen = new BitSet();
  private final BitSet unchanged = new BitSet();
  private volatile boolean verified;
  private volatile boolean refused;
  private boolean closed;
  private long runStart;
  private int restarts;
  private long lastBrokenArray;

  LocalStream(StateDirectory state, Spool spool, Signal signal, long run) throws IOException {
    this.state = state;
    this.spool = spool;
    this.signal = signal;
    this.run = run;
    this.index = new SpoolIndex(state.path().resolve("keys"));
    load();
    this.runStart = spool.end();
  }

  private void load() throws IOException {
    long end = 0;
    long digest = 0;
    try (SpoolCursor cursor = new SpoolCursor(spool, spool.start())) {
      for (SpoolEntry entry; (entry = cursor.next(Long.MAX_VALUE)) != null; ) {
        end = cursor.offset();
        digest = entry.digest();
        apply(entry.kind(), entry.key(), entry.hash(), end - entry.size(), entry.size());
        if (entry.kind() == SpoolEntry.Kind.COMPLETE && digest != index.digest()) {
          lastBrokenArray = end;
        }
      }
    }
    Checkpoint checkpoint = state.checkpoint();
    long promised = Math.max(checkpoint.settled(), checkpoint.comparedThrough());
    if (digest != index.digest() || end < promised) {
      LOG.warn("Part of the spool in {} is lost; comparing with the platform.", state.path());
      state.save(checkpoint.damaged());
      state.sync();
    }
    spool.resumeAt(end, Math.max(end, promised));
  }

  SpoolIndex index() {
    return index;
  }

  /** The slots whose keys are in the array being read. */
  BitSet seen() {
    return seen;
  }

  /** Those of them whose last row in it is the one that the local stream has. */
  BitSet unchanged() {
    return unchanged;
  }

  /**
   * Whether this run has learnt that the local stream, up to the checkpoint, is what the platform
   * has.
   */
  boolean isVerified() {
    return verified;
  }

  void setVerified() {
    verified = true;
  }

  /** Where this run's entries begin. */
  synchronized long runStart() {
    return runStart;
  }

  /** Goes on as if this run had only now started, and returns the new {@link #runStart}. */
  synchronized long restart() {
    write();
    verified = false;
    restarts++;
    runStart = spool.end();
    return runStart;
  }

  int restarts() {
    return restarts;
  }

  /** Whether this run has learnt of a row that the platform did not take. */
  boolean hasRefusals() {
    return refused;
  }

  void noteRefusal() {
    refused = true;
  }

  /** Whether every row is still here of the array whose {@code COMPLETE} entry ends there. */
  boolean hasWholeArray(long end) {
    return end > lastBrokenArray;
  }

  boolean isFromThisRun(int slot) {
    return index.offset(slot) >= runStart;
  }

  /** Returns the key's slot, if the entry leaves it one. May wait for room on the disk. */
  synchronized int record(SpoolEntry.Kind kind, KeyId key, long hash, byte[] row) {
    int slot = append(kind, key, hash, row);
    if (spool.isDueForWriting()) {
      write();
    }
    return slot;
  }

  private int append(SpoolEntry.Kind kind, KeyId key, long hash, byte[] row) {
    int slot = apply(kind, key, hash, spool.end(), SpoolEntry.HEADER_BYTES + row.length);
    spool.append(new SpoolEntry(kind, run, index.digest(), key, hash, row));
    return slot;
  }

  private int apply(SpoolEntry.Kind kind, KeyId key, long hash, long offset, int size) {
    if (kind.addsKey()) {
      return index.put(key, hash, offset, size);
    }
    int slot = kind.removesKey() ? index.find(key) : SpoolIndex.NONE;
    if (slot != SpoolIndex.NONE) {
      index.remove(slot);
      seen.clear(slot);
      unchanged.clear(slot);
    }
    return SpoolIndex.NONE;
  }

  /** Whether the entry that ends here is its key's latest. */
  boolean isLatest(SpoolEntry entry, long end) {
    int slot = index.find(entry.key());
    return slot != SpoolIndex.NONE && index.offset(slot) == end - entry.size();
  }

  /** Hands what was recorded to the sender. While the disk is full it waits, and so all reading. */
  synchronized void write() {
    if (closed) {
      throw new CancellationException("the publisher has stopped");
    }
    boolean warned = false;
    while (spool.end() > spool.written()) {
      try {
        spool.write();
        signal.raise();
      } catch (IOException e) {
        if (!makeRoom()) {
          if (!warned) {
            LOG.warn("Cannot write in {} ({}); waiting for room.", state.path(), e.getMessage());
            warned = true;
          }
          signal.sleep(MILLISECONDS.toNanos(100));
        }
      }
    }
  }

  /**
   * Drops the oldest segment before its rows are safe elsewhere. They are on the platform, and if a
   * crash loses them here the next start notices and fetches their hashes.
   */
  private boolean makeRoom() {
    long onDisk = spool.written() - spool.start();
    long useless = spool.end() - spool.start() - index.bytes();
    try {
      if (spool.end() - spool.written() > MAX_UNWRITTEN_BYTES
          || useless <= onDisk / 4
          || !copyOldestSegment()) {
        return false;
      }
      spool.dropOldestSegment();
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Drops one segment if most of the spool is of no more use, and returns whether it did. */
  boolean compact() throws IOException {
    long oldest;
    synchronized (this) {
      oldest = spool.start();
      long done = state.checkpoint().settled() - oldest;
      if (done <= 2 * (index.bytes() + spool.segmentBytes()) || !copyOldestSegment()) {
        return false;
      }
      write();
    }
    spool.sync();
    state.sync();
    synchronized (this) {
      if (spool.start() == oldest) {
        spool.dropOldestSegment();
      }
    }
    return true;
  }

  /** Records the latest rows of the oldest segment again, unless it is still to be sent. */
  private boolean copyOldestSegment() throws IOException {
    long end = spool.segmentEnd(spool.start());
    if (!verified || end > state.checkpoint().settled() || spool.segmentStart(end) == null) {
      return false;
    }
    try (SpoolCursor cursor = new SpoolCursor(spool, spool.start())) {
      for (SpoolEntry entry; (entry = cursor.next(end)) != null; ) {
        if (isLatest(entry, cursor.offset())) {
          append(SpoolEntry.Kind.HELD, entry.key(), entry.hash(), entry.row());
        }
      }
    }
    return true;
  }

  /** Nothing is written after this, whatever the reading thread still holds. */
  synchronized void close() throws IOException {
    closed = true;
    try (spool) {
      spool.sync();
      state.sync();
    }
  }
}
