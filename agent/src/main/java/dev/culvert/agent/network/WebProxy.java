package dev.culvert.agent.network;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import io.grpc.HttpConnectProxiedSocketAddress;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP proxy that is asked to CONNECT to the relay.
 *
 * @param login {@code USER:PASSWORD} for Basic authentication
 */
public record WebProxy(HostPort address, @Nullable String login) {
  private static final int HEAD_LIMIT = 16_384;
  private static final Pattern URL =
      Pattern.compile("(?i)(?:http://)?(?:(.*)@)?(\\[[^]]+]|[^:/@]+)(?::([0-9]{1,5}))?/?");

  /** The proxy that {@code HTTPS_PROXY} names, unless {@code NO_PROXY} exempts the relay. */
  public static Optional<WebProxy> fromEnvironment(
      Map<String, String> environment, HostPort relay) {
    String url = variable(environment, "HTTPS_PROXY");
    if (url.isEmpty() || NoProxy.exempts(variable(environment, "NO_PROXY"), relay)) {
      return Optional.empty();
    }
    return Optional.of(parse(url, "HTTPS_PROXY"));
  }

  /** The URL may hold a password, so an error names where it came from and does not repeat it. */
  static WebProxy parse(String url, String origin) {
    Matcher parts = URL.matcher(url.strip());
    try {
      if (!parts.matches() || (parts.group(1) != null && parts.group(1).contains("://"))) {
        throw new IllegalArgumentException();
      }
      String login = parts.group(1);
      return new WebProxy(
          new HostPort(
              parts.group(2), parts.group(3) == null ? 80 : Integer.parseInt(parts.group(3))),
          login == null ? null : URLDecoder.decode(login.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      throw new WireException(
          "INVALID_ARGUMENT",
          origin + " is not the URL of an HTTP proxy.",
          "Write it as http://HOST:PORT. Proxies that speak SOCKS or are themselves reached over TLS are not supported.");
    }
  }

  private static String variable(Map<String, String> environment, String name) {
    String lower = environment.getOrDefault(name.toLowerCase(Locale.ROOT), "");
    return (lower.isBlank() ? environment.getOrDefault(name, "") : lower).strip();
  }

  /** Asks for a connection to the target, and returns the status line of the answer. */
  String connect(Socket socket, HostPort target) throws IOException {
    String authorization =
        login == null
            ? ""
            : "Proxy-Authorization: Basic "
                + Base64.getEncoder().encodeToString(login.getBytes(UTF_8))
                + "\r\n";
    String request =
        "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" + authorization + "\r\n";
    socket.getOutputStream().write(request.getBytes(US_ASCII));
    // Byte by byte, since what follows the head belongs to TLS.
    InputStream in = socket.getInputStream();
    StringBuilder head = new StringBuilder();
    for (int lineEnds = 0; lineEnds < 2; ) {
      int next = in.read();
      if (next < 0 || head.length() > HEAD_LIMIT) {
        throw new ProtocolException("it did not answer as an HTTP proxy");
      }
      head.append((char) next);
      if (next != '\r') {
        lineEnds = next == '\n' ? lineEnds + 1 : 0;
      }
    }
    return head.substring(0, head.indexOf("\n")).replaceAll("\\p{Cntrl}", "");
  }

  HttpConnectProxiedSocketAddress forGrpc(HostPort target) throws UnknownHostException {
    HttpConnectProxiedSocketAddress.Builder route =
        HttpConnectProxiedSocketAddress.newBuilder()
            .setProxyAddress(
                new InetSocketAddress(InetAddress.getByName(address.host()), address.port()))
            .setTargetAddress(InetSocketAddress.createUnresolved(target.host(), target.port()));
    if (login != null) {
      List<String> parts = Splitter.on(':').limit(2).splitToList(login);
      route.setUsername(parts.get(0)).setPassword(parts.size() > 1 ? parts.get(1) : "");
    }
    return route.build();
  }

  /** Leaves the login out, so that no log can hold it. */
  @Override
  public String toString() {
    return "http://" + address;
  }
}
