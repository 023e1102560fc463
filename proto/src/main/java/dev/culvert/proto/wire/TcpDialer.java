package dev.culvert.proto.wire;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.Objects;
import jdk.net.ExtendedSocketOptions;

/** Opens TCP connections. The name is looked up on each call and all its addresses are tried. */
public final class TcpDialer {
  private TcpDialer() {}

  /** Returns a channel in blocking mode. The addresses of the name share the time limit. */
  public static SocketChannel connect(HostPort target, Duration limit) throws IOException {
    InetAddress[] addresses = InetAddress.getAllByName(target.host());
    int millisEach = (int) Math.max(1, limit.toMillis() / addresses.length);
    IOException failure = new UnknownHostException(target.host());
    for (InetAddress address : addresses) {
      SocketChannel channel = SocketChannel.open();
      try {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        keepAlive(channel);
        channel.socket().connect(new InetSocketAddress(address, target.port()), millisEach);
        return channel;
      } catch (IOException e) {
        channel.close();
        failure = e;
      } catch (UnsupportedAddressTypeException e) {
        channel.close();
        failure = new ConnectException("this machine has no IPv6");
      }
    }
    throw failure;
  }

  /**
   * A database sends no pings, so only TCP can tell a slow query from a host that has vanished. The
   * system's own times would take two hours over it, and these take a minute.
   */
  private static void keepAlive(SocketChannel channel) throws IOException {
    channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 20);
    channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 10);
    channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 4);
  }

  /** Closes so that the other end sees a reset, and cannot take it for a clean end. */
  public static void reset(SocketChannel channel) {
    try (channel) {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException e) {
      // It was closed already.
    }
  }

  /** Why a connection failed, as a clause for a message. */
  public static String reason(IOException failure) {
    if (failure instanceof UnknownHostException) {
      return "DNS does not know the name";
    }
    if (failure instanceof SocketTimeoutException) {
      return "no answer came in time, as when a firewall drops the packets";
    }
    return Objects.requireNonNullElse(failure.getMessage(), "the connection was closed");
  }
}
