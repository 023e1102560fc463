package dev.culvert.agent.tunnel;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a source, for one reading and one writing thread. The kernel reports a reset
 * once, to whichever comes first, and shows the other a clean end. Here it is always the reader who
 * learns of it, after the bytes that the source sent before.
 */
final class SourceStream implements ReadableByteChannel {
  private final SocketChannel channel;
  private final ReentrantLock writing = new ReentrantLock();
  private volatile @Nullable IOException writeFailure;

  SourceStream(SocketChannel channel) {
    this.channel = channel;
  }

  /** Returns how many of the bytes the source took, which is none once a write has failed. */
  int deliver(ByteBuffer bytes) {
    int start = bytes.position();
    writing.lock();
    try {
      while (writeFailure == null && bytes.hasRemaining()) {
        channel.write(bytes);
      }
    } catch (IOException e) {
      writeFailure = e;
    } finally {
      writing.unlock();
    }
    return bytes.position() - start;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int count = channel.read(into);
    if (count < 0) {
      // A write that met a reset returns at once; one that still waits has met none.
      if (Uninterruptibles.tryLockUninterruptibly(writing, 5, SECONDS)) {
        writing.unlock();
      }
      IOException failure = writeFailure;
      if (failure != null) {
        throw failure;
      }
    }
    return count;
  }

  @Override
  public boolean isOpen() {
    return channel.isOpen();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
