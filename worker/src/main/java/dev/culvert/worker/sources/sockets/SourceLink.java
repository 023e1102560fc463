package dev.culvert.worker.sources.sockets;

import dev.culvert.store.errors.CulvertException;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sockets and the trust of one session. A driver makes its socket factory from a class name and
 * a string, so each open link is findable by its {@link #key}, from whichever thread.
 */
public final class SourceLink {
  private static final Logger LOG = LoggerFactory.getLogger(SourceLink.class);
  private static final Map<String, SourceLink> OPEN = new ConcurrentHashMap<>();

  private final String key = UUID.randomUUID().toString();
  private final SourceDialer dialer;
  private final SourceTrust trust;
  private final RowMemory memory;
  private final AtomicLong bytesRead = new AtomicLong();
  private final List<Socket> sockets = new ArrayList<>();
  private boolean closed;
  private volatile boolean cancelling;
  private volatile @Nullable CulvertException dialFailure;

  private volatile Layer layer = socket -> socket;

  /** What a dialect puts between its driver and each socket. */
  @FunctionalInterface
  public interface Layer {
    Socket over(Socket dialled) throws IOException;
  }

  private SourceLink(SourceDialer dialer, SourceTrust trust, RowMemory memory) {
    this.memory = memory;
    this.dialer = dialer;
    this.trust = trust;
  }

  public static SourceLink open(SourceDialer dialer, SourceTrust trust, RowMemory memory) {
    SourceLink link = new SourceLink(dialer, trust, memory);
    OPEN.put(link.key, link);
    return link;
  }

  /** Fails once the session has ended. */
  public static SourceLink find(String key) throws SocketException {
    SourceLink link = OPEN.get(key);
    if (link == null) {
      throw new SocketException("The session has ended");
    }
    return link;
  }

  public String key() {
    return key;
  }

  public SourceTrust trust() {
    return trust;
  }

  public RowMemory memory() {
    return memory;
  }

  /** Returns a connected socket, which ignores any address that a driver then gives it. */
  public Socket dial() throws IOException {
    Socket socket;
    try {
      socket = cancelling ? dialer.dialToCancel() : dialer.dial();
    } catch (CulvertException e) {
      // Drivers flatten causes to text, so the session asks for this one afterwards.
      dialFailure = e;
      throw new IOException(e.getMessage(), e);
    }
    if (!adopt(socket)) {
      socket.close();
      throw new SocketException("The session has ended");
    }
    return layer.over(
        new DialledSocket(socket, counted(socket.getInputStream()), socket.getOutputStream()));
  }

  /** Applies to every socket that is dialled from now on. */
  public void setLayer(Layer next) {
    layer = next;
  }

  private synchronized boolean adopt(Socket socket) {
    return !closed && sockets.add(socket);
  }

  /** Also reads in larger pieces than drivers ask for. */
  private InputStream counted(InputStream raw) {
    boolean carriesRows = !cancelling;
    InputStream counting =
        new FilterInputStream(raw) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = in.read(bytes, offset, length);
            bytesRead.addAndGet(Math.max(count, 0));
            if (carriesRows && count > 0) {
              memory.arrived(count);
            }
            return count;
          }

          /** Spares the buffer above a system call after each read. */
          @Override
          public int available() {
            return 0;
          }
        };
    return new BufferedInputStream(counting, DialledSocket.BUFFER_BYTES);
  }

  public @Nullable CulvertException dialFailure() {
    return dialFailure;
  }

  public long bytesRead() {
    return bytesRead.get();
  }

  public void startCancelling() {
    cancelling = true;
    memory.stopWaiting();
  }

  public synchronized void close() {
    closed = true;
    OPEN.remove(key);
    for (Socket socket : sockets) {
      try {
        socket.close();
      } catch (IOException e) {
        LOG.debug("A socket to a source did not close cleanly", e);
      }
    }
    sockets.clear();
  }
}
