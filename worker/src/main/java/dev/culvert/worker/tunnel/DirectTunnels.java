package dev.culvert.worker.tunnel;

import dev.culvert.proto.wire.TcpDialer;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;

/** Dials the source from the worker itself, for an egress policy without agents. */
public final class DirectTunnels implements Tunnels {
  private static final int CONNECT_MILLIS = 10_000;

  @Override
  public Socket open(TunnelRoute route) {
    if (!route.isDirect()) {
      throw new IllegalArgumentException("The route to " + route.target() + " needs an agent");
    }
    try {
      return TcpDialer.connect(route.target(), Duration.ofMillis(CONNECT_MILLIS)).socket();
    } catch (IOException e) {
      throw new CulvertException(
          ErrorCode.SOURCE_UNREACHABLE,
          "The worker cannot reach " + route.target() + ": " + TcpDialer.reason(e) + ".",
          "Check the egress policy's host and port, and that the database is running."
              + " A source behind a firewall needs an agent in its policy.",
          e);
    }
  }
}
