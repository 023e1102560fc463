package dev.culvert.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.wire.HostPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** What a site's network puts in the way, all on loopback. */
public final class NetworkFaults {
  public static final String LOGIN = "site:p@ss:wörd";

  private NetworkFaults() {}

  /** A CONNECT proxy that wants {@link #LOGIN}, and forwards one target to one port. */
  public static Listener webProxy(HostPort target, int port) throws IOException {
    return new Listener(
        client -> {
          String head = "";
          for (int next = 0; next >= 0 && !head.endsWith("\r\n\r\n"); head += (char) next) {
            next = client.getInputStream().read();
          }
          String status = head.startsWith("CONNECT " + target + " ") ? "200 OK" : "403 Forbidden";
          if (!head.contains(
              "Basic " + Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8)))) {
            status = "407 Login";
          }
          client.getOutputStream().write(("HTTP/1.1 " + status + "\r\n\r\n").getBytes(UTF_8));
          if (status.startsWith("200")) {
            forward(client, port);
          }
        });
  }

  public static void forward(Socket client, int port) throws IOException {
    try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
      server.setTcpNoDelay(true);
      Listener.spawn(
          () -> {
            try (server) {
              return client.getInputStream().transferTo(server.getOutputStream());
            }
          });
      server.getInputStream().transferTo(client.getOutputStream());
    }
  }

  /** Ends TLS itself, and agrees to no ALPN protocol. */
  static Listener tlsServer(SSLContext context) throws IOException {
    ServerSocket listener =
        context
            .getServerSocketFactory()
            .createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    return new Listener(
        listener, socket -> socket.getInputStream().transferTo(socket.getOutputStream()));
  }

  static SSLContext presenting(Identity identity) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(
        "key",
        identity.key().getPrivate(),
        new char[0],
        new Certificate[] {identity.certificate(), identity.authority()});
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, new char[0]);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  static SSLContext trusting(X509Certificate certificate) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry("trusted", certificate);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  /** A port whose queue is full, so that the kernel drops new connections as a firewall does. */
  static int droppingPort(Rig rig) throws IOException {
    ServerSocket listener = rig.own(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    while (true) {
      try {
        rig.own(new Socket()).connect(listener.getLocalSocketAddress(), 200);
      } catch (SocketTimeoutException full) {
        return listener.getLocalPort();
      }
    }
  }
}
