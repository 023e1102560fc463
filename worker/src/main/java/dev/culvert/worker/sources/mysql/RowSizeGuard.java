package dev.culvert.worker.sources.mysql;

import com.mysql.cj.protocol.MessageReader;
import com.mysql.cj.protocol.a.NativeConstants;
import com.mysql.cj.protocol.a.NativePacketHeader;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import dev.culvert.worker.sources.dialect.LoginContext;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.sockets.RowMemory;
import java.io.IOException;
import java.util.Optional;

/** Refuses a huge row while it arrives, as the driver would join any number of its packets. */
final class RowSizeGuard implements MessageReader<NativePacketHeader, NativePacketPayload> {
  private final MessageReader<NativePacketHeader, NativePacketPayload> packets;
  private final SessionOptions options;
  private final RowMemory memory;
  private final long maxRowBytes;
  private long rowBytes;

  private RowSizeGuard(NativeProtocol protocol, LoginContext login) {
    this.packets = protocol.getPacketReader().undecorateAll();
    this.options = login.options();
    this.memory = login.link().memory();
    this.maxRowBytes = options.maxRowBytes();
  }

  static void install(NativeProtocol protocol, LoginContext login) {
    protocol.applyPacketDecorators(
        protocol.getPacketSender().undecorateAll(), new RowSizeGuard(protocol, login));
  }

  @Override
  public NativePacketPayload readMessage(
      Optional<NativePacketPayload> reuse, NativePacketHeader header) throws IOException {
    int size = header.getMessageSize();
    rowBytes += size;
    if (rowBytes > maxRowBytes) {
      throw options.rowTooLarge();
    }
    memory.expect(rowBytes);
    if (size < NativeConstants.MAX_PACKET_SIZE) {
      rowBytes = 0;
    }
    return packets.readMessage(reuse, header);
  }

  @Override
  public NativePacketHeader readHeader() throws IOException {
    return packets.readHeader();
  }

  @Override
  public NativePacketHeader probeHeader() throws IOException {
    return packets.probeHeader();
  }

  @Override
  public NativePacketPayload probeMessage(
      Optional<NativePacketPayload> reuse, NativePacketHeader header) throws IOException {
    return packets.probeMessage(reuse, header);
  }

  @Override
  public byte getMessageSequence() {
    return packets.getMessageSequence();
  }

  @Override
  public void resetMessageSequence() {
    packets.resetMessageSequence();
  }
}
