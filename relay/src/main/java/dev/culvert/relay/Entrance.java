package dev.culvert.relay;

import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.Tls;
import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.netty.GrpcHttp2ConnectionHandler;
import io.grpc.netty.InternalProtocolNegotiationEvent;
import io.grpc.netty.InternalProtocolNegotiator;
import io.grpc.netty.InternalProtocolNegotiators;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.AsciiString;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does TLS for every connection to the relay's port, and hands it to gRPC, a tunnel or a download
 * by the protocol that ALPN chose. It uses the hook that gRPC's own TLS is built on.
 */
final class Entrance implements InternalProtocolNegotiator.ProtocolNegotiator {
  private static final Logger LOG = LoggerFactory.getLogger(Entrance.class);

  private final Supplier<SslContext> tls;
  private final Lobby lobby;
  private final Passages passages;
  private final Downloads downloads;
  private final Set<Channel> connections = ConcurrentHashMap.newKeySet();

  Entrance(Supplier<SslContext> tls, Lobby lobby, Passages passages, Downloads downloads) {
    this.tls = tls;
    this.lobby = lobby;
    this.passages = passages;
    this.downloads = downloads;
  }

  int connections() {
    return connections.size();
  }

  @Override
  public AsciiString scheme() {
    return AsciiString.of("https");
  }

  @Override
  public ChannelHandler newHandler(GrpcHttp2ConnectionHandler grpc) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        connections.add(channel);
        channel.closeFuture().addListener(closed -> connections.remove(channel));
        Lobby.Seat seat = lobby.enter(channel);
        SslHandler handshake = tls.get().newHandler(channel.alloc());
        handshake.setHandshakeTimeoutMillis(0);
        channel.pipeline().addFirst(seat, handshake, new Sorter(seat, handshake, grpc));
      }
    };
  }

  @Override
  public void close() {
    connections.forEach(Connections::drop);
  }

  private final class Sorter extends ChannelInboundHandlerAdapter {
    private final Lobby.Seat seat;
    private final SslHandler handshake;
    private final GrpcHttp2ConnectionHandler grpc;

    Sorter(Lobby.Seat seat, SslHandler handshake, GrpcHttp2ConnectionHandler grpc) {
      this.seat = seat;
      this.handshake = handshake;
      this.grpc = grpc;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (!(event instanceof SslHandshakeCompletionEvent done) || !done.isSuccess()) {
        return;
      }
      Visitor visitor = Visitor.of(seat, handshake.engine().getSession());
      String protocol = Objects.requireNonNullElse(handshake.applicationProtocol(), Tls.DOWNLOAD);
      ChannelPipeline pipeline = context.pipeline();
      if (protocol.equals(Tls.GRPC)) {
        toGrpc(context, visitor);
        return;
      }
      // The last handler is gRPC's: it holds back all writes until HTTP/2 has started.
      pipeline.removeLast();
      pipeline.remove(this);
      if (protocol.equals(Tls.TUNNEL)) {
        pipeline.addLast(new TunnelEnd(visitor, passages));
      } else {
        downloads.serve(pipeline, visitor);
      }
    }

    private void toGrpc(ChannelHandlerContext context, Visitor visitor) {
      if (visitor.peer() instanceof Peer.Box box) {
        seat.belongTo(box.uri());
      }
      Attributes attributes =
          Attributes.newBuilder()
              .set(Visitor.ATTRIBUTE, visitor)
              .set(Grpc.TRANSPORT_ATTR_REMOTE_ADDR, context.channel().remoteAddress())
              .build();
      context
          .pipeline()
          .replace(this, null, InternalProtocolNegotiators.grpcNegotiationHandler(grpc));
      context.fireUserEventTriggered(
          InternalProtocolNegotiationEvent.withAttributes(
              InternalProtocolNegotiationEvent.getDefault(), attributes));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      LOG.debug("No TLS with {}: {}", context.channel().remoteAddress(), cause.toString());
      Connections.drop(context.channel());
    }
  }
}
