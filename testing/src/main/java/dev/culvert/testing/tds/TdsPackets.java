package dev.culvert.testing.tds;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Carries messages in the packets of MS-TDS section 2.2.3. */
final class TdsPackets {
  static final int SQL_BATCH = 0x01;
  static final int RPC = 0x03;
  static final int RESPONSE = 0x04;
  static final int ATTENTION = 0x06;
  static final int PRELOGIN = 0x12;
  static final int PACKET_BYTES = 4096;

  private static final int HEADER_BYTES = 8;
  private static final int END_OF_MESSAGE = 1;

  private final DataInputStream input;
  private final OutputStream output;
  private final ByteBuffer packet = ByteBuffer.allocate(PACKET_BYTES).position(HEADER_BYTES);

  record Message(int type, ByteBuffer body) {}

  TdsPackets(InputStream input, OutputStream output) {
    this.input = new DataInputStream(input);
    this.output = output;
  }

  Message read() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    do {
      input.readFully(header.array());
      byte[] part = new byte[header.getChar(2) - HEADER_BYTES];
      input.readFully(part);
      body.writeBytes(part);
    } while ((header.get(1) & END_OF_MESSAGE) == 0);
    return new Message(
        header.get(0), ByteBuffer.wrap(body.toByteArray()).order(ByteOrder.LITTLE_ENDIAN));
  }

  /** Adds to the message being sent. Only full packets leave, as from a real server. */
  void write(int type, byte[] bytes) throws IOException {
    int offset = 0;
    while (offset < bytes.length) {
      if (!packet.hasRemaining()) {
        send(type, 0);
      }
      int count = Math.min(packet.remaining(), bytes.length - offset);
      packet.put(bytes, offset, count);
      offset += count;
    }
  }

  void end(int type, byte[] bytes) throws IOException {
    write(type, bytes);
    send(type, END_OF_MESSAGE);
  }

  private void send(int type, int status) throws IOException {
    packet.put(0, (byte) type).put(1, (byte) status).putChar(2, (char) packet.position());
    output.write(packet.array(), 0, packet.position());
    output.flush();
    packet.position(HEADER_BYTES);
  }
}
