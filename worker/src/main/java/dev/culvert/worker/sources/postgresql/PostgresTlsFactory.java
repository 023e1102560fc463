package dev.culvert.worker.sources.postgresql;

import dev.culvert.worker.sources.SourceLink;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import javax.net.ssl.SSLSocketFactory;

/** For the driver's {@code sslfactory}: layers TLS over a link's socket, and dials nothing. */
public final class PostgresTlsFactory extends SSLSocketFactory {
  private final String key;

  /** Takes a {@link SourceLink#key}. */
  public PostgresTlsFactory(String key) {
    this.key = key;
  }

  @Override
  public Socket createSocket(Socket socket, String host, int port, boolean autoClose)
      throws IOException {
    return SourceLink.find(key).trust().secure(socket, port);
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    throw dialsNothing();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    throw dialsNothing();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    throw dialsNothing();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    throw dialsNothing();
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return new String[0];
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return new String[0];
  }

  private static SocketException dialsNothing() {
    return new SocketException("A source is reached only through its link");
  }
}
