package dev.culvert.agent.publisher;

import dev.culvert.proto.publishing.Batches;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.PublishRate;
import dev.culvert.proto.v1.AdapterReport;
import dev.culvert.proto.v1.PublishAck;
import dev.culvert.proto.v1.PublishBatch;
import dev.culvert.proto.v1.PublishLimits;
import dev.culvert.proto.v1.PublishReply;
import dev.culvert.proto.v1.RefusedRow;
import dev.culvert.proto.v1.SpoolPosition;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the spool over one session, for as long as that lasts. A change leaves as soon as the
 * platform's rate allows; those that arrive meanwhile leave together.
 */
final class Sender {
  private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

  /** Few, since a run of small batches is slower to store than one that holds them all. */
  private static final int SMALL_BATCHES_IN_FLIGHT = 2;

  private static final int BATCHES_IN_FLIGHT = 16;
  private static final int BYTES_IN_FLIGHT = 4 << 20;
  private static final int LARGE_BACKLOG_BYTES = 128 << 10;
  private static final int BURST = 5;

  private final UplinkCall session;
  private final Batcher batcher;
  private final LocalStream local;
  private final StateDirectory state;
  private final Signal signal;
  private final PublishRate rate;
  private final long heartbeat;
  private final Deque<Sent> inFlight = new ArrayDeque<>();
  private final @Nullable AdapterHealth adapter;
  private AdapterReport reported = AdapterReport.getDefaultInstance();
  private long bytesInFlight;
  private long lastSent = System.nanoTime();
  private boolean warnedOfRefusal;

  /** Once the batch is acknowledged, the spool is settled up to {@code end}. */
  private record Sent(SpoolPosition through, int changes, int bytes, long end) {}

  Sender(
      UplinkCall session,
      Batcher batcher,
      LocalStream local,
      StateDirectory state,
      Signal signal,
      PublishLimits limits,
      Duration heartbeat,
      @Nullable AdapterHealth adapter) {
    this.adapter = adapter;
    this.session = session;
    this.batcher = batcher;
    this.local = local;
    this.state = state;
    this.signal = signal;
    int perMinute = limits.getBatchesPerMinute();
    this.rate = new PublishRate(perMinute, Math.min(BURST, perMinute), lastSent);
    this.heartbeat = heartbeat.toNanos();
  }

  /** Returns only if the spool turns out to be damaged, which calls for a new session. */
  void run() throws IOException {
    while (true) {
      for (PublishReply reply; (reply = session.poll()) != null; ) {
        acknowledged(inFlight.remove(), reply.getAck());
      }
      if (inFlight.isEmpty() && batcher.offset() > state.checkpoint().settled()) {
        state.advance(state.checkpoint().settledAt(batcher.offset()));
        signal.raise();
      }
      long now = System.nanoTime();
      long untilHeartbeat = lastSent + heartbeat - now;
      if (mayReport()) {
        reported = report();
        send(PublishBatch.newBuilder().setAdapter(reported).build());
      } else if (maySend() && rate.delay(now) == 0) {
        PublishBatch batch = batcher.next();
        if (batcher.metDamage()) {
          LOG.warn("Part of the spool in {} is lost; comparing with the platform.", state.path());
          state.save(state.checkpoint().damaged());
          return;
        }
        if (batch.getChangesCount() > 0) {
          rate.take(now);
          send(batch);
        }
      } else if (untilHeartbeat <= 0 && inFlight.size() < BATCHES_IN_FLIGHT) {
        send(PublishBatch.getDefaultInstance());
      } else if (rate.delay(now) > 0) {
        signal.await(() -> session.hasNews() || mayReport(), Math.min(rate.delay(now), heartbeat));
      } else {
        signal.await(
            () -> session.hasNews() || mayReport() || maySend(),
            untilHeartbeat > 0 ? untilHeartbeat : heartbeat);
      }
    }
  }

  private AdapterReport report() {
    return adapter == null ? reported : adapter.reportAt(batcher.offset());
  }

  private boolean mayReport() {
    return inFlight.size() < BATCHES_IN_FLIGHT && !report().equals(reported);
  }

  private boolean maySend() {
    long backlog = batcher.backlogBytes();
    int window = backlog < LARGE_BACKLOG_BYTES ? SMALL_BATCHES_IN_FLIGHT : BATCHES_IN_FLIGHT;
    return backlog > 0 && inFlight.size() < window && bytesInFlight < BYTES_IN_FLIGHT;
  }

  private void send(PublishBatch batch) {
    session.send(Batches.pack(batch));
    inFlight.add(
        new Sent(
            batch.getThrough(),
            batch.getChangesCount(),
            batch.getSerializedSize(),
            batcher.offset()));
    bytesInFlight += batch.getSerializedSize();
    lastSent = System.nanoTime();
  }

  private void acknowledged(Sent sent, PublishAck ack) {
    bytesInFlight -= sent.bytes();
    if (ack.getRefusedCount() > 0) {
      forget(ack, sent.end());
    }
    if (sent.changes() > 0) {
      state.advance(
          state.checkpoint().storedAt(sent.through(), ack.getVersion()).settledAt(sent.end()));
      signal.raise();
    }
  }

  /**
   * A refused row is new again the next time that the adapter prints it. Its key is still there to
   * be deleted.
   */
  private void forget(PublishAck ack, long batchEnd) {
    local.noteRefusal();
    if (!warnedOfRefusal) {
      warnedOfRefusal = true;
      LOG.warn("LIMIT_EXCEEDED: {}", ack.getRefusal());
    }
    synchronized (local) {
      for (RefusedRow refused : ack.getRefusedList()) {
        KeyId key = KeyId.of(refused.getKey());
        int slot = local.index().find(key);
        if (slot != SpoolIndex.NONE && local.index().offset(slot) < batchEnd) {
          SpoolEntry.Kind kind =
              refused.hasKeptHash() ? SpoolEntry.Kind.HELD : SpoolEntry.Kind.NOT_HELD;
          local.record(kind, key, refused.getKeptHash(), SpoolEntry.NO_ROW);
        }
      }
      local.write();
    }
  }
}
