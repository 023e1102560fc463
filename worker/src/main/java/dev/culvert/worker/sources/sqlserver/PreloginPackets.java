package dev.culvert.worker.sources.sqlserver;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The packets in which a client and SQL Server agree on encryption, and which then carry the TLS
 * handshake (MS-TDS 2.2.3 and 2.2.6.5).
 */
final class PreloginPackets {
  static final byte ENCRYPT_ON = 1;
  static final byte ENCRYPT_NOT_SUPPORTED = 2;

  private static final int HEADER_BYTES = 8;
  private static final byte PRELOGIN = 0x12;
  private static final byte END_OF_MESSAGE = 1;
  private static final int OPTION_BYTES = 5;
  private static final byte ENCRYPTION = 1;

  private PreloginPackets() {}

  /** One packet, with its header. */
  static byte[] read(InputStream from) throws IOException {
    DataInputStream input = new DataInputStream(from);
    byte[] header = new byte[HEADER_BYTES];
    input.readFully(header);
    int length = ByteBuffer.wrap(header).getChar(2);
    if (length < HEADER_BYTES) {
      throw notSqlServer();
    }
    byte[] packet = ByteBuffer.allocate(length).put(header).array();
    input.readFully(packet, HEADER_BYTES, length - HEADER_BYTES);
    return packet;
  }

  static byte[] body(byte[] packet) {
    return Arrays.copyOfRange(packet, HEADER_BYTES, packet.length);
  }

  static void write(OutputStream to, byte[] body) throws IOException {
    ByteBuffer packet = ByteBuffer.allocate(HEADER_BYTES + body.length);
    packet.put(PRELOGIN).put(END_OF_MESSAGE).putChar((char) packet.capacity());
    to.write(packet.position(HEADER_BYTES).put(body).array());
    to.flush();
  }

  /** Sets the encryption option of a request or a reply, and returns what it was. */
  static byte swapEncryption(byte[] packet, byte value) throws IOException {
    for (int at = HEADER_BYTES; at + OPTION_BYTES <= packet.length; at += OPTION_BYTES) {
      int place = HEADER_BYTES + ByteBuffer.wrap(packet).getChar(at + 1);
      if (packet[at] == ENCRYPTION && place < packet.length) {
        byte before = packet[place];
        packet[place] = value;
        return before;
      }
    }
    throw notSqlServer();
  }

  private static IOException notSqlServer() {
    return new IOException("it did not answer as SQL Server does");
  }
}
