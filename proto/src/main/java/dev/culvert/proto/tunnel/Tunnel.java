package dev.culvert.proto.tunnel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.TcpDialer;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadableByteChannel;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One end of a tunnel, for one reading and one writing thread. Nothing is queued: a reader that
 * stops makes the other end's writer wait. A clean end reads as -1, and a break as a {@link
 * SocketException} on that read and on every later one.
 */
public final class Tunnel implements AutoCloseable {
  public static final int TICKET_BYTES = 32;

  private static final Logger LOG = LoggerFactory.getLogger(Tunnel.class);

  private final TlsConnection connection;
  private final FrameReader reader;
  private final FrameWriter writer;
  private final ReentrantLock reading = new ReentrantLock();
  private final ReentrantLock writing = new ReentrantLock();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Future<?> pings;
  private volatile @Nullable IOException broken;
  private volatile boolean closing;

  private interface Step {
    int run() throws IOException;
  }

  private Tunnel(TlsConnection connection, Liveness liveness, ScheduledExecutorService timer) {
    this.connection = connection;
    this.writer = new FrameWriter(connection);
    this.reader =
        new FrameReader(connection, liveness.silenceLimit(), () -> offer(FrameType.BEHIND, 0));
    long half = liveness.pingInterval().toNanos() / 2;
    this.pings =
        timer.scheduleWithFixedDelay(() -> offer(FrameType.PING, half), half, half, NANOSECONDS);
  }

  /** Presents the ticket to the relay. Takes over the connection, also on failure. */
  public static Tunnel join(
      TlsConnection connection,
      ByteString ticket,
      Liveness liveness,
      ScheduledExecutorService timer)
      throws IOException {
    try {
      if (!connection.protocol().equals(Tls.TUNNEL)) {
        throw new ProtocolException("the other end did not agree to " + Tls.TUNNEL);
      }
      connection.write(ticket.asReadOnlyByteBuffer());
      return new Tunnel(connection, liveness, timer);
    } catch (IOException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** As {@link InputStream#read}. A timeout of zero is none; after one the tunnel is still good. */
  public int read(byte[] into, int offset, int length, int timeoutMillis) throws IOException {
    return receive(
        () -> {
          ByteBuffer bytes = reader.next(timeoutMillis);
          if (closing) {
            // The other end may answer our close with an end of its own, short of its last byte.
            throw new ClosedChannelException();
          }
          int count = Math.min(length, bytes.remaining());
          bytes.get(into, offset, count);
          return count == 0 ? -1 : count;
        });
  }

  public int available() throws IOException {
    return receive(() -> reader.peek().remaining());
  }

  /** Waits until the other end has closed or gone silent. Closing sooner could cut its input. */
  public void awaitClose() {
    try {
      receive(
          () -> {
            reader.discardRest();
            return 0;
          });
    } catch (IOException e) {
      LOG.trace("The tunnel is over", e);
    }
  }

  /** Sends the bytes uncompressed, so that their size says nothing of a password among them. */
  public void write(byte[] bytes, int offset, int length) throws IOException {
    send(
        () -> {
          writer.data(bytes, offset, length);
          return length;
        });
  }

  /**
   * Sends all that the source gives, compressed where that pays, and then a clean end. If the
   * source fails, the other end is told why after the bytes that came before.
   */
  public void sendAll(ReadableByteChannel source, Compressors compressors, IntConsumer onSent)
      throws IOException {
    DirectBuffer memory = new DirectBuffer(FrameType.HEADER_BYTES + FrameType.BLOCK_BYTES);
    try {
      ByteBuffer block = memory.get();
      for (int count = fill(block, source); count >= 0; count = fill(block, source)) {
        send(
            () -> {
              writer.block(block.flip(), compressors, reader.isPeerBehind());
              return 0;
            });
        onSent.accept(count);
      }
      end();
    } finally {
      memory.free();
    }
  }

  private int fill(ByteBuffer block, ReadableByteChannel source) throws IOException {
    try {
      return source.read(block.clear().position(FrameType.HEADER_BYTES));
    } catch (IOException e) {
      finish(
          FrameType.ABORT,
          "the agent lost its connection to the source (" + TcpDialer.reason(e) + ")");
      throw e;
    }
  }

  /** Tells the other end that no more bytes come. Reading goes on. */
  public void end() throws IOException {
    finish(FrameType.END, "");
  }

  private void finish(FrameType type, String reason) throws IOException {
    send(
        () -> {
          writer.finish(type, reason);
          return 0;
        });
  }

  private int receive(Step step) throws IOException {
    reading.lock();
    try {
      IOException earlier = broken;
      if (earlier != null) {
        throw earlier;
      }
      return step.run();
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      broken = e;
      throw describe(e);
    } finally {
      reading.unlock();
    }
  }

  private int send(Step step) throws IOException {
    writing.lock();
    try {
      return step.run();
    } catch (InterruptedIOException e) {
      // Half a frame may have gone out, after which no other could be understood.
      connection.disconnect();
      throw e;
    } catch (IOException e) {
      throw describe(e);
    } finally {
      writing.unlock();
    }
  }

  private SocketException describe(IOException cause) {
    SocketException failure =
        new SocketException(
            closing || closed.get()
                ? "The tunnel is closed"
                : "The tunnel broke: " + TcpDialer.reason(cause));
    failure.initCause(cause);
    return failure;
  }

  private void offer(FrameType type, long ifQuietNanos) {
    if (!writing.tryLock()) {
      return;
    }
    try {
      if (writer.quietNanos() >= ifQuietNanos) {
        writer.offer(type);
      }
    } catch (IOException e) {
      LOG.trace("The reader will find that the tunnel is broken", e);
    } finally {
      writing.unlock();
    }
  }

  /** Ends cleanly if that needs no waiting. Any thread may call this, and more than once. */
  @Override
  public void close() {
    closing = true;
    offer(FrameType.END, 0);
    abort();
  }

  /** Closes so that the other end sees a break, unless {@link #end} came first. */
  public void abort() {
    if (closed.getAndSet(true)) {
      return;
    }
    pings.cancel(false);
    connection.disconnect();
    reading.lock();
    writing.lock();
    try {
      reader.free();
      writer.free();
      connection.close();
    } finally {
      writing.unlock();
      reading.unlock();
    }
  }
}
