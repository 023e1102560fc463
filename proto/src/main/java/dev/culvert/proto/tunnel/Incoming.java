package dev.culvert.proto.tunnel;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The bytes that a tunnel's frames are read from. */
interface Incoming {
  /** The bytes that can be had without waiting, perhaps none. The caller consumes from it. */
  ByteBuffer poll() throws IOException;

  void awaitBytes(long nanos) throws IOException;
}
