package dev.culvert.agent.network;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.tunnel.TlsConnection;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.handler.ssl.SslContext;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The way from this site to a relay: its address, the authority to trust and perhaps a proxy. */
public record RelayAccess(
    HostPort address,
    Fingerprint authority,
    Optional<WebProxy> proxy,
    Liveness liveness,
    Clock clock) {
  public static RelayAccess of(Invitation invitation, Optional<WebProxy> proxy) {
    return new RelayAccess(
        invitation.relay(), invitation.authority(), proxy, Liveness.DEFAULT, Clock.systemUTC());
  }

  /** A channel without a client certificate. Open one for each attempt, so DNS is asked again. */
  public ManagedChannel openChannel() {
    return openChannel(null);
  }

  public ManagedChannel openChannel(@Nullable Identity identity) {
    return channelBuilder(identity).build();
  }

  public NettyChannelBuilder channelBuilder(@Nullable Identity identity) {
    return RelayChannels.to(address, Tls.client(Tls.GRPC, authority, identity, clock), liveness)
        .proxyDetector(ignored -> proxy.isPresent() ? proxy.get().forGrpc(address) : null);
  }

  public SslContext tunnelTls(@Nullable Identity identity) {
    return Tls.client(Tls.TUNNEL, authority, identity, clock);
  }

  /** A connection for a tunnel, which has yet to present its ticket. */
  public TlsConnection dial(SslContext tunnelTls) throws NetworkFault {
    return new RelayDial(this).connect(tunnelTls);
  }

  /** Walks the way step by step, and returns what stands in it, if anything. */
  public Optional<NetworkFault> probe() {
    try {
      dial(tunnelTls(null)).close();
      return Optional.empty();
    } catch (NetworkFault obstacle) {
      return Optional.of(obstacle);
    }
  }

  /**
   * A failed call as the user should see it: what the platform said, or why it is out of reach.
   * Finding the latter takes a connection of its own, and so up to some seconds.
   */
  public WireException explain(Throwable failure) {
    return WireException.from(failure)
        .or(() -> probe().map(NetworkFault::toWire))
        .orElseGet(
            () ->
                WireException.retryable(
                    "UNAVAILABLE",
                    "The relay at "
                        + address
                        + " can be reached, but the call failed ("
                        + Status.fromThrowable(failure).getCode()
                        + ").",
                    "Try again. If it goes on, the platform's log has the cause."));
  }
}
