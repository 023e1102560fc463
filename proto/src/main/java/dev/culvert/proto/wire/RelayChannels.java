package dev.culvert.proto.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslContext;

/** The settings that every gRPC channel to a relay shares. */
public final class RelayChannels {
  /** Room for a publish of 4 MB and its framing. */
  public static final int MAX_MESSAGE_BYTES = 6 << 20;

  /** Raised only for a change that the other end cannot ignore. */
  public static final int PROTOCOL_VERSION = 1;

  private RelayChannels() {}

  public static NettyChannelBuilder to(HostPort relay, SslContext tls, Liveness liveness) {
    return NettyChannelBuilder.forAddress(relay.host(), relay.port())
        .sslContext(tls)
        .proxyDetector(target -> null)
        .withOption(ChannelOption.CONNECT_TIMEOUT_MILLIS, 8_000)
        .keepAliveTime(liveness.pingInterval().toMillis(), MILLISECONDS)
        .keepAliveTimeout(liveness.timeout().toMillis(), MILLISECONDS)
        .maxInboundMessageSize(MAX_MESSAGE_BYTES)
        .disableServiceConfigLookUp()
        .disableRetry();
  }
}
