package dev.culvert.proto.tunnel;

import com.github.luben.zstd.ZstdCompressCtx;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;

/** A few zstd contexts that all tunnels share, so that memory does not grow with their number. */
public final class Compressors implements AutoCloseable {
  /**
   * In tables, shorter matches are mostly chance runs of digits, which cost more than they save.
   */
  private static final int SHORTEST_MATCH = 6;

  private final Semaphore permits =
      new Semaphore(Math.min(4, Runtime.getRuntime().availableProcessors()), true);
  private final Deque<ZstdCompressCtx> idle = new ConcurrentLinkedDeque<>();

  /**
   * Packs the rest of {@code raw} at the position of {@code out}. Moves neither; returns the size.
   */
  int compress(ByteBuffer raw, ByteBuffer out, int level) {
    permits.acquireUninterruptibly();
    try {
      ZstdCompressCtx zstd = Objects.requireNonNullElseGet(idle.pollFirst(), ZstdCompressCtx::new);
      try {
        return zstd.setLevel(level)
            .setMinMatch(SHORTEST_MATCH)
            .compressDirectByteBuffer(
                out, out.position(), out.remaining(), raw, raw.position(), raw.remaining());
      } finally {
        idle.addFirst(zstd);
      }
    } finally {
      permits.release();
    }
  }

  /** Frees the contexts that are not in use. More are made if they are needed again. */
  @Override
  public void close() {
    for (ZstdCompressCtx zstd = idle.poll(); zstd != null; zstd = idle.poll()) {
      zstd.close();
    }
  }
}
