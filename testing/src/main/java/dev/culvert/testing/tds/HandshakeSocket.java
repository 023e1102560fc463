package dev.culvert.testing.tds;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;

/** What TLS runs over: the handshake travels inside PRELOGIN packets, and later records bare. */
final class HandshakeSocket extends Socket {
  private final Socket socket;
  private final TdsPackets packets;
  private final ByteArrayOutputStream flight = new ByteArrayOutputStream();
  private ByteBuffer unread = ByteBuffer.allocate(0);
  private volatile boolean handshaking = true;

  HandshakeSocket(Socket socket, TdsPackets packets) {
    this.socket = socket;
    this.packets = packets;
  }

  void endHandshake() throws IOException {
    sendFlight();
    handshaking = false;
  }

  /** All that the server says before the client's next turn is one message. */
  private void sendFlight() throws IOException {
    if (flight.size() > 0) {
      packets.end(TdsPackets.PRELOGIN, flight.toByteArray());
      flight.reset();
    }
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public InputStream getInputStream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (!handshaking) {
          return socket.getInputStream().read(bytes, offset, length);
        }
        if (!unread.hasRemaining()) {
          sendFlight();
          unread = packets.read().body();
        }
        int count = Math.min(length, unread.remaining());
        unread.get(bytes, offset, count);
        return count;
      }
    };
  }

  @Override
  public OutputStream getOutputStream() {
    return new OutputStream() {
      @Override
      public void write(int octet) throws IOException {
        write(new byte[] {(byte) octet}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (handshaking) {
          flight.write(bytes, offset, length);
        } else {
          socket.getOutputStream().write(bytes, offset, length);
        }
      }
    };
  }
}
