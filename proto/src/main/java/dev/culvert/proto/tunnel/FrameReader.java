package dev.culvert.proto.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns frames back into the session's bytes. A timeout loses nothing: it resumes mid-frame. */
final class FrameReader {
  private static final long PACE_NANOS = MILLISECONDS.toNanos(200);

  private final Incoming connection;
  private final Duration silenceLimit;
  private final Runnable onBehind;
  private final ByteBuffer header = ByteBuffer.allocate(FrameType.HEADER_BYTES);
  private final DirectBuffer body = new DirectBuffer(FrameType.BLOCK_BYTES);
  private final DirectBuffer unpacked = new DirectBuffer(FrameType.BLOCK_BYTES);
  private @Nullable ZstdDecompressCtx zstd;

  private @Nullable FrameType type;
  private int left;
  private ByteBuffer ready = ByteBuffer.allocate(0);
  private boolean ended;
  private long heardAt = System.nanoTime();
  private long paceStart = heardAt;
  private long waited;
  private volatile long peerBehindAt = heardAt - 3 * PACE_NANOS;

  /** Calls {@code onBehind} now and then while bytes arrive faster than they are read. */
  FrameReader(Incoming connection, Duration silenceLimit, Runnable onBehind) {
    this.connection = connection;
    this.silenceLimit = silenceLimit;
    this.onBehind = onBehind;
  }

  /**
   * Waits for bytes, and returns a buffer to consume them from; it is empty at a clean end.
   *
   * @param timeoutMillis zero for no limit
   */
  ByteBuffer next(int timeoutMillis) throws IOException {
    long start = System.nanoTime();
    while (!peek().hasRemaining() && !ended) {
      long left =
          timeoutMillis == 0
              ? Long.MAX_VALUE
              : MILLISECONDS.toNanos(timeoutMillis) - (System.nanoTime() - start);
      if (left <= 0) {
        throw new SocketTimeoutException("Read timed out");
      }
      await(left);
    }
    return ready;
  }

  /** As {@link #next}, but empty also when nothing has arrived. */
  ByteBuffer peek() throws IOException {
    boolean more = true;
    while (more && !ready.hasRemaining() && !ended) {
      more = advance();
    }
    return ready;
  }

  /** Drops all that arrives. Ends only by throwing, as it does when the other end closes. */
  void discardRest() throws IOException {
    while (true) {
      ready.position(ready.limit());
      if (!advance()) {
        await(Long.MAX_VALUE);
      }
    }
  }

  boolean isPeerBehind() {
    return System.nanoTime() - peerBehindAt < 3 * PACE_NANOS;
  }

  private void await(long nanos) throws IOException {
    long start = System.nanoTime();
    long untilDead = silenceLimit.toNanos() - (start - heardAt);
    if (untilDead <= 0) {
      throw new SocketException(
          "nothing has come from the other end for " + silenceLimit.toSeconds() + " seconds");
    }
    connection.awaitBytes(Math.min(nanos, untilDead));
    waited += System.nanoTime() - start;
  }

  /** Takes one step through the input. Returns false if that needs bytes that have not come. */
  private boolean advance() throws IOException {
    ByteBuffer in = connection.poll();
    if (!in.hasRemaining()) {
      return false;
    }
    heardAt = System.nanoTime();
    if (type == null) {
      header.put(take(in, header.remaining()));
      if (header.hasRemaining()) {
        return true;
      }
      begin(header.clear().getInt(0));
    }
    ByteBuffer part = take(in, left);
    left -= part.remaining();
    if (type == FrameType.DATA) {
      ready = part;
    } else if (type == FrameType.ZSTD || type == FrameType.ABORT) {
      body.get().put(part);
    }
    if (left == 0) {
      FrameType finished = requireNonNull(type);
      type = null;
      finish(finished);
    }
    return true;
  }

  private void begin(int frameHeader) throws IOException {
    type = FrameType.of(frameHeader);
    left = FrameType.length(frameHeader);
    if (type == FrameType.ZSTD || type == FrameType.ABORT) {
      body.get().clear();
    }
    if (heardAt - paceStart > PACE_NANOS) {
      if (waited < (heardAt - paceStart) / 10) {
        onBehind.run();
      }
      paceStart = heardAt;
      waited = 0;
    }
  }

  private void finish(FrameType finished) throws IOException {
    switch (finished) {
      case ZSTD -> ready = unpack(body.get().flip());
      case END -> ended = true;
      case ABORT -> throw new SocketException(UTF_8.decode(body.get().flip()).toString());
      case BEHIND -> peerBehindAt = heardAt;
      case DATA, PING -> {}
    }
  }

  private ByteBuffer unpack(ByteBuffer packed) throws IOException {
    if (zstd == null) {
      zstd = new ZstdDecompressCtx();
    }
    ByteBuffer out = unpacked.get().clear();
    try {
      return out.limit(
          zstd.decompressDirectByteBuffer(out, 0, out.capacity(), packed, 0, packed.limit()));
    } catch (ZstdException e) {
      throw new ProtocolException("a compressed frame is damaged or too large: " + e.getMessage());
    }
  }

  private static ByteBuffer take(ByteBuffer from, int most) {
    int count = Math.min(most, from.remaining());
    ByteBuffer part = from.slice(from.position(), count);
    from.position(from.position() + count);
    return part;
  }

  void free() {
    ready = ByteBuffer.allocate(0);
    body.free();
    unpacked.free();
    if (zstd != null) {
      zstd.close();
    }
  }
}
