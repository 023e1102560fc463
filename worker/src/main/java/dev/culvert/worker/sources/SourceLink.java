package dev.culvert.worker.sources;

import dev.culvert.store.errors.CulvertException;
import java.io.IOException;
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
  private final Dialer dialer;
  private final SourceTrust trust;
  private final AtomicLong bytesRead = new AtomicLong();
  private final List<Socket> sockets = new ArrayList<>();
  private boolean closed;
  private volatile boolean cancelling;
  private volatile @Nullable CulvertException dialFailure;

  private SourceLink(Dialer dialer, SourceTrust trust) {
    this.dialer = dialer;
    this.trust = trust;
  }

  static SourceLink open(Dialer dialer, SourceTrust trust) {
    SourceLink link = new SourceLink(dialer, trust);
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
    synchronized (this) {
      if (!closed) {
        sockets.add(socket);
        return new DialledSocket(socket, bytesRead);
      }
    }
    socket.close();
    throw new SocketException("The session has ended");
  }

  @Nullable CulvertException dialFailure() {
    return dialFailure;
  }

  public long bytesRead() {
    return bytesRead.get();
  }

  void startCancelling() {
    cancelling = true;
  }

  synchronized void close() {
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
