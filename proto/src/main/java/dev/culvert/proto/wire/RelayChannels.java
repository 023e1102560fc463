package dev.culvert.proto.wire;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslContext;
import java.time.Duration;

/** The settings that every gRPC channel to a relay shares. */
public final class RelayChannels {
  /** Room for a publish of 4 MB and its framing. */
  public static final int MAX_MESSAGE_BYTES = 6 << 20;

  /** A quiet link is pinged this often, which also keeps NAT and proxies from dropping it. */
  public static final Duration PING_INTERVAL = Duration.ofSeconds(10);

  /** A link on which a ping goes unanswered for this long is dead. */
  public static final Duration PING_TIMEOUT = Duration.ofSeconds(25);

  private RelayChannels() {}

  public static NettyChannelBuilder to(HostPort relay, SslContext tls) {
    return NettyChannelBuilder.forAddress(relay.host(), relay.port())
        .sslContext(tls)
        .withOption(ChannelOption.CONNECT_TIMEOUT_MILLIS, 8_000)
        .keepAliveTime(PING_INTERVAL.toSeconds(), SECONDS)
        .keepAliveTimeout(PING_TIMEOUT.toSeconds(), SECONDS)
        .maxInboundMessageSize(MAX_MESSAGE_BYTES)
        .disableServiceConfigLookUp()
        .disableRetry();
  }
}
