package dev.culvert.proto.tunnel;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.net.SocketException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Memory outside the heap that is taken on first use and given back at once, not at some GC. */
final class DirectBuffer {
  private final int capacity;
  private @Nullable ByteBuf memory;
  private @Nullable ByteBuffer view;
  private boolean freed;

  DirectBuffer(int capacity) {
    this.capacity = capacity;
  }

  /** The same buffer each time, empty at first. The caller's lock must cover {@link #free} too. */
  ByteBuffer get() throws SocketException {
    if (freed) {
      throw new SocketException("The tunnel is closed");
    }
    if (view == null) {
      memory = UnpooledByteBufAllocator.DEFAULT.directBuffer(capacity, capacity);
      view = memory.nioBuffer(0, capacity).limit(0);
    }
    return view;
  }

  void free() {
    if (!freed && memory != null) {
      memory.release();
    }
    freed = true;
  }
}
