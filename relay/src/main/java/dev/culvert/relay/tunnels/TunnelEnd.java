package dev.culvert.relay.tunnels;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import dev.culvert.proto.tunnel.Tunnel;
import dev.culvert.relay.port.Disconnects;
import dev.culvert.relay.port.SiteConnection;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of a tunnel's two connections. It reads the ticket, waits for the other connection, and then
 * passes bytes to it, reading only while that one can take more. The two may be on different
 * threads; all that belongs to this one is touched on its own.
 */
public final class TunnelEnd extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(TunnelEnd.class);
  private static final WriteBufferWaterMark BACKLOG =
      new WriteBufferWaterMark(64 * 1024, 128 * 1024);

  /** Reads, of up to 64 KB, that all tunnels share in one round of the event loop. */
  private static final int READS_A_ROUND = 64;

  private static final int MOST_READS_A_TURN = 16;

  private final SiteConnection client;
  private final RelayedTunnels tunnels;
  private final ByteBuffer ticket = ByteBuffer.allocate(Tunnel.TICKET_BYTES);
  private final Queue<ByteBuf> early = new ArrayDeque<>();
  private @Nullable Channel channel;
  private @Nullable RelayedTunnel relayed;
  private @Nullable TunnelEnd other;

  public TunnelEnd(SiteConnection client, RelayedTunnels tunnels) {
    this.client = client;
    this.tunnels = tunnels;
  }

  Channel channel() {
    return requireNonNull(channel);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    channel = context.channel();
    channel.config().setWriteBufferWaterMark(BACKLOG);
  }

  /** Starts passing bytes, those that came early first. */
  void spliceTo(TunnelEnd end) {
    channel()
        .eventLoop()
        .execute(
            () -> {
              other = end;
              client.slot().admit();
              for (ByteBuf bytes = early.poll(); bytes != null; bytes = early.poll()) {
                pass(bytes, end);
              }
              end.channel().flush();
              readIfWanted();
            });
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    if (other != null) {
      pass(bytes, other);
      return;
    }
    early.add(bytes);
    if (ticket.hasRemaining()) {
      ticket.put(bytes.readSlice(Math.min(ticket.remaining(), bytes.readableBytes())).nioBuffer());
      if (!ticket.hasRemaining()) {
        present(ByteString.copyFrom(ticket.array()));
      }
    }
  }

  private void present(ByteString presented) {
    channel().config().setAutoRead(false);
    relayed = tunnels.find(presented).filter(found -> found.join(client.peer(), this)).orElse(null);
    if (relayed == null) {
      Disconnects.drop(channel());
    } else {
      client.slot().admit();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed write closes its channel.
  private void pass(ByteBuf bytes, TunnelEnd to) {
    requireNonNull(relayed).carried(bytes.readableBytes());
    to.channel().write(bytes);
    if (!to.channel().isWritable()) {
      to.channel().flush();
      readIfWanted();
    }
  }

  private void readIfWanted() {
    channel().config().setAutoRead(other != null && other.channel().isWritable());
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (other != null) {
      other.channel().flush();
      // Long turns are cheapest, but handshakes, pings and small queries wait for each busy
      // tunnel's.
      context
          .channel()
          .config()
          .<MaxMessagesRecvByteBufAllocator>getRecvByteBufAllocator()
          .maxMessagesPerRead(
              Ints.constrainToRange(
                  READS_A_ROUND / Math.max(1, tunnels.size()), 1, MOST_READS_A_TURN));
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (relayed != null && context.channel().isWritable()) {
      relayed.opposite(this).ifPresent(end -> end.channel().eventLoop().execute(end::readIfWanted));
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    // Behind a splice that is already queued, so that early bytes are still passed on.
    context
        .executor()
        .execute(
            () -> {
              early.forEach(ByteBuf::release);
              early.clear();
              if (relayed != null) {
                relayed.finish();
              }
            });
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("A tunnel's connection failed: {}", cause.toString());
    Disconnects.drop(context.channel());
  }
}
