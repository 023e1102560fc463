package dev.culvert.agent.publisher;

import com.google.protobuf.UnsafeByteOperations;
import dev.culvert.proto.v1.PublishBatch;
import dev.culvert.proto.v1.PublishLimits;
import dev.culvert.proto.v1.PublishedChange;
import dev.culvert.proto.v1.SpoolPosition;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Cuts the unsent part of the spool into batches. */
final class Batcher {
  /** Larger batches gain nothing, and hold up a slow link's pings. */
  private static final int PREFERRED_BYTES = 1 << 20;

  private final Spool spool;
  private final SpoolCursor cursor;
  private final PublishLimits limits;
  private final long comparedThrough;
  private @Nullable Resync resync;
  private @Nullable SpoolEntry leftOver;
  private long offset;

  Batcher(Spool spool, Checkpoint from, PublishLimits limits, @Nullable Resync resync) {
    this.spool = spool;
    this.cursor = new SpoolCursor(spool, from.settled());
    this.limits = limits;
    this.comparedThrough = from.comparedThrough();
    this.resync = resync;
    this.offset = from.settled();
  }

  /** The offset up to which every entry is in a batch or needs none. */
  long offset() {
    return offset;
  }

  long backlogBytes() {
    return spool.written() - offset;
  }

  /** Whether entries were unreadable that no comparison has made up for. */
  boolean metDamage() {
    return cursor.lastDamage() >= comparedThrough;
  }

  /** What has been written since the last batch, as much as fits. It may hold no change. */
  PublishBatch next() throws IOException {
    PublishBatch.Builder batch = PublishBatch.newBuilder();
    SpoolPosition.Builder through = SpoolPosition.newBuilder();
    long room = Math.min(PREFERRED_BYTES, limits.getBatchBytes());
    long end = spool.written();
    try (cursor) {
      while (batch.getChangesCount() < limits.getBatchRows()) {
        SpoolEntry entry = leftOver == null ? nextToSend(end) : leftOver;
        leftOver = null;
        if (entry == null) {
          offset = cursor.offset();
          break;
        }
        room -= entry.size();
        if (batch.getChangesCount() > 0 && (room < 0 || entry.run() != through.getRun())) {
          leftOver = entry;
          break;
        }
        offset = cursor.offset();
        through.setRun(entry.run()).setOffset(offset);
        batch.addChanges(change(entry));
      }
    }
    return batch.setThrough(through).build();
  }

  private static PublishedChange.Builder change(SpoolEntry entry) {
    PublishedChange.Builder change = PublishedChange.newBuilder();
    if (!entry.kind().addsKey()) {
      return change.setDeleted(entry.key().toBytes());
    }
    return entry.row().length == 0
        ? change.setRejected(entry.key().toBytes())
        : change.setRow(UnsafeByteOperations.unsafeWrap(entry.row()));
  }

  private @Nullable SpoolEntry nextToSend(long end) throws IOException {
    for (SpoolEntry entry; (entry = cursor.next(end)) != null; ) {
      boolean compared = cursor.offset() <= comparedThrough;
      if (!compared) {
        resync = null;
      }
      if (compared ? entry.kind().isPrinted() : entry.kind().isChange()) {
        if (resync == null || !resync.isNeedless(entry)) {
          return entry;
        }
      }
    }
    return null;
  }
}
