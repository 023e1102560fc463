package dev.culvert.worker.sources.sockets;

import java.net.Socket;

/**
 * The route to one source, direct or through an agent. Any thread may call it. It fails with a
 * {@code CulvertException}: AGENT_OFFLINE, TARGET_NOT_ALLOWED, SOURCE_UNREACHABLE or
 * LIMIT_EXCEEDED.
 */
public interface SourceDialer {
  /** Returns a connected socket, which the caller closes. */
  Socket dial();

  /**
   * Like {@link #dial}, for the short connection that stops a query. No tunnel limit may refuse it.
   */
  default Socket dialToCancel() {
    return dial();
  }
}
