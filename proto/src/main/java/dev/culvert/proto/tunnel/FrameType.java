package dev.culvert.proto.tunnel;

import java.net.ProtocolException;

/**
 * What a worker and an agent send each other in a tunnel. A frame is a byte for its type, three for
 * the length of its body (big-endian), and the body. The relay does not read them.
 */
enum FrameType {
  /** The database session's bytes as they are. */
  DATA(1),
  /** One zstd frame that unpacks, by itself, to at most a block of the session's bytes. */
  ZSTD(2),
  /** No more bytes come this way. A connection that ends before this frame is broken. */
  END(3),
  /** The sender's side broke. The body says why, in UTF-8. */
  ABORT(4),
  /** Sent on a quiet tunnel, also after {@link #END}. */
  PING(5),
  /** The receiver is slower than the link, so harder compression would gain nothing. */
  BEHIND(6);

  static final int HEADER_BYTES = 4;

  /** The most that a frame holds, before and after unpacking. */
  static final int BLOCK_BYTES = 256 * 1024;

  private final int code;

  FrameType(int code) {
    this.code = code;
  }

  int header(int length) {
    return code << 24 | length;
  }

  static FrameType of(int header) throws ProtocolException {
    for (FrameType type : values()) {
      if (type.code == header >>> 24 && length(header) <= BLOCK_BYTES) {
        return type;
      }
    }
    throw new ProtocolException("the other end sent a frame of unknown type or too great a length");
  }

  static int length(int header) {
    return header & 0xFF_FFFF;
  }
}
