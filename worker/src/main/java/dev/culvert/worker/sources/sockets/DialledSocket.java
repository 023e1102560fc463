package dev.culvert.worker.sources.sockets;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.util.Set;

/**
 * A socket that is connected already, as a driver sees it, with streams of our choosing. Options
 * that tune a TCP connection are the dialer's business, and are ignored here.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // The wrapped socket does its own locking.
public final class DialledSocket extends Socket {
  static final int BUFFER_BYTES = 128 * 1024;

  private final Socket socket;
  private final InputStream input;
  private final OutputStream output;

  public DialledSocket(Socket socket, InputStream input, OutputStream output) throws IOException {
    super((SocketImpl) null);
    this.socket = socket;
    this.input = input;
    this.output = output;
  }

  @Override
  public InputStream getInputStream() {
    return input;
  }

  @Override
  public OutputStream getOutputStream() {
    return output;
  }

  @Override
  public void setSoTimeout(int millis) throws SocketException {
    socket.setSoTimeout(millis);
  }

  @Override
  public int getSoTimeout() throws SocketException {
    return socket.getSoTimeout();
  }

  @Override
  public void shutdownInput() throws IOException {
    socket.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    socket.shutdownOutput();
  }

  @Override
  public boolean isInputShutdown() {
    return socket.isInputShutdown();
  }

  @Override
  public boolean isOutputShutdown() {
    return socket.isOutputShutdown();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  @Override
  public boolean isClosed() {
    return socket.isClosed();
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public boolean isBound() {
    return true;
  }

  @Override
  public InetAddress getInetAddress() {
    return InetAddress.getLoopbackAddress();
  }

  @Override
  public InetAddress getLocalAddress() {
    return InetAddress.getLoopbackAddress();
  }

  @Override
  public int getPort() {
    return 0;
  }

  @Override
  public int getLocalPort() {
    return 0;
  }

  @Override
  public int getSendBufferSize() {
    return BUFFER_BYTES;
  }

  @Override
  public int getReceiveBufferSize() {
    return BUFFER_BYTES;
  }

  @Override
  public boolean getTcpNoDelay() {
    return true;
  }

  @Override
  public boolean getKeepAlive() {
    return true;
  }

  @Override
  public int getSoLinger() {
    return -1;
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return Set.of();
  }

  @Override
  public <T> Socket setOption(SocketOption<T> option, T value) {
    return this;
  }

  @Override
  public void connect(SocketAddress address) {}

  @Override
  public void connect(SocketAddress address, int timeoutMillis) {}

  @Override
  public void setTcpNoDelay(boolean on) {}

  @Override
  public void setKeepAlive(boolean on) {}

  @Override
  public void setSendBufferSize(int bytes) {}

  @Override
  public void setReceiveBufferSize(int bytes) {}

  @Override
  public String toString() {
    return socket.toString();
  }
}
