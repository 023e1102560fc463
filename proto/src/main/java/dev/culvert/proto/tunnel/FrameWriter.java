package dev.culvert.proto.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** Turns the session's bytes into frames. */
final class FrameWriter {
  private static final int HEADER = FrameType.HEADER_BYTES;

  /** Above zstd's bound for a block that does not shrink. */
  private static final int PACKED_BYTES = FrameType.BLOCK_BYTES + FrameType.BLOCK_BYTES / 128;

  private final TlsConnection connection;
  private final DirectBuffer packed = new DirectBuffer(HEADER + PACKED_BYTES);
  private final CompressionLevel compression = new CompressionLevel();
  private long sentAt = System.nanoTime();
  private long blockSentAt = sentAt;
  private boolean ended;

  FrameWriter(TlsConnection connection) {
    this.connection = connection;
  }

  void data(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, FrameType.BLOCK_BYTES);
      send(frame(FrameType.DATA, bytes, offset + done, count));
      done += count;
    }
  }

  /** Sends a block, compressed if that pays. Its bytes follow room for a header. */
  void block(ByteBuffer block, Compressors compressors, boolean receiverBehind) throws IOException {
    long start = System.nanoTime();
    int length = block.limit() - HEADER;
    ByteBuffer frame = block.putInt(0, FrameType.DATA.header(length));
    int level = compression.levelFor(length);
    if (level > 0) {
      ByteBuffer out = packed.get().clear().position(HEADER);
      int size = compressors.compress(block.position(HEADER), out, level);
      if (compression.pays(length, size)) {
        frame = out.putInt(0, FrameType.ZSTD.header(size)).limit(HEADER + size);
      }
    }
    long packedAt = System.nanoTime();
    send(frame.position(0));
    compression.spent(
        length, start - blockSentAt, packedAt - start, sentAt - packedAt, receiverBehind);
    blockSentAt = sentAt;
  }

  /** Sends {@code END} or {@code ABORT}, unless one has been sent. */
  void finish(FrameType type, String reason) throws IOException {
    if (!ended) {
      byte[] text = reason.getBytes(UTF_8);
      send(frame(type, text, 0, text.length));
      ended = true;
    }
  }

  /** Sends a frame without a body if that needs no waiting. */
  void offer(FrameType type) throws IOException {
    if (type != FrameType.END || !ended) {
      connection.offer(frame(type, new byte[0], 0, 0));
      sentAt = System.nanoTime();
    }
  }

  long quietNanos() {
    return System.nanoTime() - sentAt;
  }

  private void send(ByteBuffer frame) throws IOException {
    if (ended) {
      throw new SocketException("its sending side has been shut");
    }
    connection.write(frame);
    sentAt = System.nanoTime();
  }

  private static ByteBuffer frame(FrameType type, byte[] bytes, int offset, int length) {
    return ByteBuffer.allocate(HEADER + length)
        .putInt(type.header(length))
        .put(bytes, offset, length)
        .flip();
  }

  void free() {
    packed.free();
  }
}
