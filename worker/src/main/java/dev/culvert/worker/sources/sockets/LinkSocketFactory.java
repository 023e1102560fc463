package dev.culvert.worker.sources.sockets;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;

/** For a driver's socket-factory property. Every socket goes where the link goes. */
public final class LinkSocketFactory extends SocketFactory {
  private final String key;

  /** Takes a {@link SourceLink#key}. */
  public LinkSocketFactory(String key) {
    this.key = key;
  }

  @Override
  public Socket createSocket() throws IOException {
    return SourceLink.find(key).dial();
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return createSocket();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket();
  }
}
