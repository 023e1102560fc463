package dev.culvert.worker.tunnel;

import java.io.IOException;
import java.net.Socket;

/** Connects a database driver to its source. Safe for use by many threads. */
public interface Tunnels {
  /**
   * Returns a connected socket, on which a driver may layer its own TLS. A clean end of the
   * source's bytes reads as end of file; a broken tunnel is an {@link IOException}.
   *
   * @throws CulvertException {@code AGENT_OFFLINE}, {@code TARGET_NOT_ALLOWED}, {@code
   *     SOURCE_UNREACHABLE} or {@code LIMIT_EXCEEDED}, marked retryable where waiting can help
   */
  Socket open(TunnelRoute route);
}
