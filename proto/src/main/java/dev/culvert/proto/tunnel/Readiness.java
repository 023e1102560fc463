package dev.culvert.proto.tunnel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Lets one thread wait until a non-blocking channel can be read, or written. */
final class Readiness {
  private final SocketChannel channel;
  private final int operation;
  private @Nullable Selector selector;

  Readiness(SocketChannel channel, int operation) {
    this.channel = channel;
    this.operation = operation;
  }

  /** May return early. Closing the channel and then this object wakes the waiting thread. */
  void await(long nanos) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("Interrupted while waiting on a tunnel");
    }
    try {
      selector().select(key -> {}, NANOSECONDS.toMillis(nanos) + 1);
    } catch (ClosedSelectorException e) {
      throw new ClosedChannelException();
    }
  }

  private synchronized Selector selector() throws IOException {
    if (!channel.isOpen()) {
      throw new ClosedChannelException();
    }
    if (selector == null) {
      selector = Selector.open();
      channel.register(selector, operation);
    }
    return selector;
  }

  synchronized void close() throws IOException {
    if (selector != null) {
      selector.close();
    }
  }
}
