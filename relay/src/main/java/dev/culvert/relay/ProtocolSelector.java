package dev.culvert.relay;

import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.Tls;
import dev.culvert.relay.downloads.PackageDownloads;
import dev.culvert.relay.port.AdmissionControl;
import dev.culvert.relay.port.Disconnects;
import dev.culvert.relay.port.SiteConnection;
import dev.culvert.relay.tunnels.RelayedTunnels;
import dev.culvert.relay.tunnels.TunnelEnd;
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
final class ProtocolSelector implements InternalProtocolNegotiator.ProtocolNegotiator {
  private static final Logger LOG = LoggerFactory.getLogger(ProtocolSelector.class);

  private final Supplier<SslContext> tls;
  private final AdmissionControl admission;
  private final RelayedTunnels tunnels;
  private final PackageDownloads downloads;
  private final Set<Channel> connections = ConcurrentHashMap.newKeySet();

  ProtocolSelector(
      Supplier<SslContext> tls,
      AdmissionControl admission,
      RelayedTunnels tunnels,
      PackageDownloads downloads) {
    this.tls = tls;
    this.admission = admission;
    this.tunnels = tunnels;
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
        AdmissionControl.Slot slot = admission.enter(channel);
        SslHandler handshake = tls.get().newHandler(channel.alloc());
        handshake.setHandshakeTimeoutMillis(0);
        channel.pipeline().addFirst(slot, handshake, new AlpnHandler(slot, handshake, grpc));
      }
    };
  }

  @Override
  public void close() {
    connections.forEach(Disconnects::drop);
  }

  private final class AlpnHandler extends ChannelInboundHandlerAdapter {
    private final AdmissionControl.Slot slot;
    private final SslHandler handshake;
    private final GrpcHttp2ConnectionHandler grpc;

    AlpnHandler(AdmissionControl.Slot slot, SslHandler handshake, GrpcHttp2ConnectionHandler grpc) {
      this.slot = slot;
      this.handshake = handshake;
      this.grpc = grpc;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (!(event instanceof SslHandshakeCompletionEvent done) || !done.isSuccess()) {
        return;
      }
      SiteConnection client = SiteConnection.of(slot, handshake.engine().getSession());
      String protocol = Objects.requireNonNullElse(handshake.applicationProtocol(), Tls.DOWNLOAD);
      ChannelPipeline pipeline = context.pipeline();
      if (protocol.equals(Tls.GRPC)) {
        toGrpc(context, client);
        return;
      }
      // The last handler is gRPC's: it holds back all writes until HTTP/2 has started.
      pipeline.removeLast();
      pipeline.remove(this);
      if (protocol.equals(Tls.TUNNEL)) {
        pipeline.addLast(new TunnelEnd(client, tunnels));
      } else {
        downloads.serve(pipeline, client);
      }
    }

    private void toGrpc(ChannelHandlerContext context, SiteConnection client) {
      if (client.peer() instanceof Peer.Box box) {
        slot.belongTo(box.uri());
      }
      Attributes attributes =
          Attributes.newBuilder()
              .set(SiteConnection.ATTRIBUTE, client)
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
      Disconnects.drop(context.channel());
    }
  }
}
