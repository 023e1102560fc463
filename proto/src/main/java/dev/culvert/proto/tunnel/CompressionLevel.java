package dev.culvert.proto.tunnel;

/**
 * Chooses how hard to compress, from where one tunnel's time goes: harder while the link holds it
 * up, less while the processor does, and not at all for bytes that do not shrink.
 */
final class CompressionLevel {
  /**
   * Levels of zstd, each at most about twice the work of the one before. Zero sends bytes as they
   * are.
   */
  private static final int[] LEVELS = {0, 1, 3, 5, 7, 10};

  private static final long WINDOW_NANOS = 100_000_000;
  private static final int SMALLEST_BLOCK = 512;
  private static final long LONGEST_PAUSE_BYTES = 16 << 20;

  /** Below this rate, 60 MB/s, the lightest level keeps up on any processor. */
  private static final long EASY_NANOS_PER_BYTE = 16;

  /** What a socket's buffer may swallow at once. Until more has gone, the link only seems fast. */
  private static final long BUFFERED_BYTES = 4 << 20;

  private int step = 2;
  private long bytesSinceWaiting;
  private long windowNanos;
  private long rawBytes;
  private long readNanos;
  private long packNanos;
  private long sendNanos;
  private long pauseBytes;
  private long bytesToSkip;

  /** The level for the next block. */
  int levelFor(int bytes) {
    if (bytesToSkip > 0) {
      bytesToSkip -= bytes;
      return 0;
    }
    if (bytes < SMALLEST_BLOCK) {
      return 0;
    }
    // After a block that did not shrink, the lightest level is enough to see whether this one does.
    return LEVELS[pauseBytes > 0 ? Math.min(step, 1) : step];
  }

  /** Takes note of a compressed block, and says whether it shrank enough to be sent that way. */
  boolean pays(int raw, int packed) {
    boolean pays = packed < raw - raw / 32;
    pauseBytes = pays ? 0 : Math.min(LONGEST_PAUSE_BYTES, Math.max(raw, 2 * pauseBytes));
    bytesToSkip = pauseBytes;
    bytesSinceWaiting += packed;
    return pays;
  }

  /** Takes note of the time spent waiting for a block, compressing it and sending it. */
  void spent(int bytes, long reading, long packing, long sending, boolean receiverBehind) {
    if (pauseBytes > 0 && step > 0) {
      return;
    }
    rawBytes += bytes;
    readNanos += reading;
    packNanos += packing;
    sendNanos += sending;
    windowNanos += reading + packing + sending;
    if (windowNanos < WINDOW_NANOS) {
      return;
    }
    step = Math.min(LEVELS.length - 1, step + change(receiverBehind));
    // A full socket takes bytes in bursts, so earlier windows keep a fading say.
    windowNanos = 0;
    rawBytes /= 2;
    readNanos /= 2;
    packNanos /= 2;
    sendNanos /= 2;
  }

  private int change(boolean receiverBehind) {
    if (step == 0) {
      return !receiverBehind && readNanos + sendNanos > rawBytes * EASY_NANOS_PER_BYTE ? 1 : 0;
    }
    if (receiverBehind) {
      return -1;
    }
    if (packNanos < sendNanos / 2) {
      bytesSinceWaiting = 0;
      return packNanos < sendNanos / 8 ? 2 : 1;
    }
    // The lightest level spares the uplink, so it stays unless it is what holds the tunnel up.
    long others = step == 1 ? (sendNanos + readNanos) / 2 : sendNanos * 4;
    if (packNanos <= others) {
      bytesSinceWaiting = 0;
    }
    return bytesSinceWaiting > BUFFERED_BYTES ? -1 : 0;
  }
}
