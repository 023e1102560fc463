package dev.culvert.worker.tunnel;

import dev.culvert.proto.tunnel.Tunnel;
import dev.culvert.proto.wire.HostPort;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** A tunnel in the shape of a connected socket, which is all that a driver's hook accepts. */
final class TunnelSocket extends Socket {
  TunnelSocket(Tunnel tunnel, HostPort target) throws IOException {
    super(new Transport(tunnel));
    // The address is a placeholder under the real name: only the site can look that name up.
    super.connect(
        new InetSocketAddress(InetAddress.getByAddress(target.host(), new byte[4]), target.port()),
        0);
  }

  @Override
  public void connect(SocketAddress ignored, int timeout) {}

  private static final class Transport extends SocketImpl {
    private final Tunnel tunnel;
    private final Map<Integer, Object> options =
        new ConcurrentHashMap<>(Map.of(SO_TIMEOUT, 0, SO_LINGER, -1));
    private volatile int timeoutMillis;
    private volatile boolean inputShut;

    Transport(Tunnel tunnel) {
      this.tunnel = tunnel;
    }

    @Override
    protected InputStream getInputStream() {
      return new InputStream() {
        @Override
        public int read() throws IOException {
          byte[] one = new byte[1];
          return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          Objects.checkFromIndexSize(offset, length, into.length);
          if (length == 0) {
            return 0;
          }
          return inputShut ? -1 : tunnel.read(into, offset, length, timeoutMillis);
        }

        @Override
        public int available() throws IOException {
          return Transport.this.available();
        }
      };
    }

    @Override
    protected OutputStream getOutputStream() {
      return new OutputStream() {
        @Override
        public void write(int value) throws IOException {
          write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          tunnel.write(bytes, offset, length);
        }
      };
    }

    @Override
    protected int available() throws IOException {
      return inputShut ? 0 : tunnel.available();
    }

    @Override
    protected void shutdownInput() {
      inputShut = true;
    }

    @Override
    protected void shutdownOutput() throws IOException {
      tunnel.end();
    }

    @Override
    protected void close() {
      tunnel.close();
    }

    /** Only the timeout has an effect; the tunnel sees to delays, buffers and keep-alive itself. */
    @Override
    public void setOption(int option, Object value) {
      options.put(option, value);
      if (option == SO_TIMEOUT) {
        timeoutMillis = (Integer) value;
      }
    }

    @Override
    public Object getOption(int option) {
      Object unset =
          switch (option) {
            case SO_RCVBUF, SO_SNDBUF -> 64 * 1024;
            case IP_TOS -> 0;
            case SO_BINDADDR -> InetAddress.getLoopbackAddress();
            default -> false;
          };
      return options.getOrDefault(option, unset);
    }

    @Override
    protected void create(boolean stream) {}

    @Override
    protected void connect(SocketAddress target, int timeout) {
      address = ((InetSocketAddress) target).getAddress();
      port = ((InetSocketAddress) target).getPort();
    }

    @Override
    protected void connect(String host, int remotePort) throws IOException {
      throw unsupported();
    }

    @Override
    protected void connect(InetAddress host, int remotePort) throws IOException {
      throw unsupported();
    }

    @Override
    protected void bind(InetAddress host, int localPort) throws IOException {
      throw unsupported();
    }

    @Override
    protected void listen(int backlog) throws IOException {
      throw unsupported();
    }

    @Override
    protected void accept(SocketImpl socket) throws IOException {
      throw unsupported();
    }

    @Override
    protected void sendUrgentData(int data) throws IOException {
      throw unsupported();
    }

    private static SocketException unsupported() {
      return new SocketException("A tunnel cannot do this");
    }
  }
}
