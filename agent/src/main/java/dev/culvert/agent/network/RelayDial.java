package dev.culvert.agent.network;

import com.google.common.base.Throwables;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.trust.UntrustedRelayException;
import dev.culvert.proto.tunnel.TlsConnection;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.TcpDialer;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;

/** Connects to the relay one step at a time, so that a failure names its step. */
final class RelayDial {
  private static final Duration STEP_LIMIT = Duration.ofSeconds(10);

  private final HostPort relay;
  private final Optional<WebProxy> proxy;

  RelayDial(RelayAccess access) {
    this.relay = access.address();
    this.proxy = access.proxy();
  }

  TlsConnection connect(SslContext tls) throws NetworkFault {
    SocketChannel channel = firstHop();
    if (proxy.isPresent()) {
      passThrough(proxy.get(), channel);
    }
    TlsConnection connection = handshake(channel, tls);
    if (!connection.protocol().equals(Tls.TUNNEL)) {
      connection.close();
      throw new NetworkFault(
          NetworkFault.Step.TLS,
          "Something on the way to "
              + relay
              + " ends TLS itself and drops ALPN, which the relay needs.",
          exemption());
    }
    return connection;
  }

  private SocketChannel firstHop() throws NetworkFault {
    HostPort hop = proxy.map(WebProxy::address).orElse(relay);
    String what = (proxy.isPresent() ? "the proxy at " : "the relay at ") + hop;
    try {
      return TcpDialer.connect(hop, STEP_LIMIT);
    } catch (UnknownHostException e) {
      throw new NetworkFault(
          NetworkFault.Step.DNS,
          "Cannot find " + what + ": " + TcpDialer.reason(e) + ".",
          "Check this machine's DNS servers, or add "
              + hop.host()
              + " to /etc/hosts."
              + (proxy.isPresent()
                  ? ""
                  : " If only a proxy can look up outside names, give --proxy."));
    } catch (IOException e) {
      throw new NetworkFault(
          NetworkFault.Step.FIREWALL,
          "Cannot connect to " + what + ": " + TcpDialer.reason(e) + ".",
          "Allow outbound TCP from this machine to "
              + hop
              + ", and check that "
              + (proxy.isPresent()
                  ? "the proxy is running."
                  : "the platform is running. If the only way out is a proxy, give --proxy."));
    }
  }

  private void passThrough(WebProxy through, SocketChannel channel) throws NetworkFault {
    String answer;
    try {
      channel.socket().setSoTimeout((int) STEP_LIMIT.toMillis());
      answer = through.connect(channel.socket(), relay);
      if (answer.matches("HTTP/1\\.[01] 2\\d\\d.*")) {
        return;
      }
    } catch (IOException e) {
      answer = TcpDialer.reason(e);
    }
    TcpDialer.reset(channel);
    String hint =
        "Ask for the proxy to allow CONNECT to "
            + relay
            + " (many allow only port 443), and check that the platform is running.";
    if (answer.matches("HTTP/1\\.[01] 407.*")) {
      hint =
          (through.login() == null ? "The proxy wants a login." : "The proxy refused the login.")
              + " Give USER:PASSWORD, for Basic authentication, with --proxy-login-file."
              + " A space at either end of that line counts as a part of the login.";
    }
    throw new NetworkFault(
        NetworkFault.Step.PROXY,
        "The proxy " + through + " did not connect to " + relay + ": " + answer + ".",
        hint);
  }

  private TlsConnection handshake(SocketChannel channel, SslContext tls) throws NetworkFault {
    try {
      return TlsConnection.open(channel, tls, relay, STEP_LIMIT);
    } catch (IOException e) {
      for (Throwable cause : Throwables.getCausalChain(e)) {
        if (cause instanceof UntrustedRelayException untrusted) {
          throw distrust(untrusted);
        }
      }
      throw new NetworkFault(
          NetworkFault.Step.TLS,
          "TLS 1.3 with " + relay + " failed: " + TcpDialer.reason(e) + ".",
          "Check that the platform is running. If a firewall or proxy filters TLS: " + exemption());
    }
  }

  private NetworkFault distrust(UntrustedRelayException untrusted) {
    if (untrusted.isAboutTheClock()) {
      return new NetworkFault(
          NetworkFault.Step.CLOCK,
          "Cannot accept the relay at " + relay + ": " + untrusted.getMessage() + ".",
          "Set this machine's clock, for example with `timedatectl set-ntp true`.");
    }
    return new NetworkFault(
        NetworkFault.Step.TLS,
        "What answers at "
            + relay
            + " is not the platform's relay: "
            + untrusted.getMessage()
            + ".",
        "If that issuer is a proxy that inspects TLS: "
            + exemption()
            + " If the platform was set up anew, a new token is needed.");
  }

  private String exemption() {
    return "Ask for an exemption from TLS inspection for " + relay + ".";
  }
}
