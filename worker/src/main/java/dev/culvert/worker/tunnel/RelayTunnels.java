package dev.culvert.worker.tunnel;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Enums;
import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Grants;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.RenewingIdentity;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.tunnel.TlsConnection;
import dev.culvert.proto.tunnel.Tunnel;
import dev.culvert.proto.v1.Grant;
import dev.culvert.proto.v1.SwitchboardGrpc;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.Dialer;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.Timers;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.Socket;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;

/** Reaches a source through one of its agents, by way of a relay; or directly, if it has none. */
public final class RelayTunnels implements Tunnels, AutoCloseable {
  private static final Duration GRANT_LIFE = Duration.ofSeconds(60);
  private static final Duration OPEN_LIMIT = Duration.ofSeconds(90);
  private static final Duration JOIN_LIMIT = Duration.ofSeconds(15);

  private final HostPort relay;
  private final RenewingIdentity identity;
  private final Liveness liveness;
  private final Clock clock;
  private final SslContext tunnelTls;
  private final ManagedChannel channel;
  private final ScheduledExecutorService timer = Timers.named("tunnel-pings");
  private final Tunnels direct = new DirectTunnels();

  public RelayTunnels(HostPort relay, RenewingIdentity identity, Liveness liveness, Clock clock) {
    this.relay = relay;
    this.identity = identity;
    this.liveness = liveness;
    this.clock = clock;
    // The first certificate serves for TLS throughout: it is the grants that need a current one.
    Identity first = identity.current();
    Fingerprint authority = Fingerprint.of(first.authority());
    this.tunnelTls = Tls.client(Tls.TUNNEL, authority, first, clock);
    this.channel =
        RelayChannels.to(relay, Tls.client(Tls.GRPC, authority, first, clock), liveness).build();
  }

  @Override
  public Socket open(Route route) {
    if (route.isDirect()) {
      return direct.open(route);
    }
    List<CulvertException> failures = new ArrayList<>();
    for (String agentRid : route.agentRids()) {
      try {
        return join(ticket(route, agentRid), route);
      } catch (CulvertException e) {
        failures.add(e);
      }
    }
    // What an agent found says more than that another is away.
    throw failures.stream()
        .filter(each -> each.code() != ErrorCode.AGENT_OFFLINE)
        .findFirst()
        .orElse(failures.get(0));
  }

  private ByteString ticket(Route route, String agentRid) {
    Grant grant =
        Grant.newBuilder()
            .setOntologyRid(route.ontologyRid())
            .setAgentRid(agentRid)
            .setHost(route.host())
            .setPort(route.port())
            .setBuildRid(route.buildRid())
            .setCancel(route.cancel())
            .setExpiresEpochMillis(clock.instant().plus(GRANT_LIFE).toEpochMilli())
            .setNonce(UUID.randomUUID().toString())
            .build();
    try {
      return SwitchboardGrpc.newBlockingStub(channel)
          .withDeadlineAfter(OPEN_LIMIT.toSeconds(), SECONDS)
          .open(Grants.sign(grant, identity.current()))
          .getTicket();
    } catch (StatusRuntimeException e) {
      throw WireException.from(e)
          .map(RelayTunnels::refusal)
          .orElseGet(() -> relayAway(e.getStatus().getCode().name(), e));
    }
  }

  private Socket join(ByteString ticket, Route route) {
    try {
      TlsConnection connection =
          TlsConnection.open(Dialer.connect(relay, JOIN_LIMIT), tunnelTls, relay, JOIN_LIMIT);
      return new TunnelSocket(Tunnel.join(connection, ticket, liveness, timer), route.target());
    } catch (IOException e) {
      throw relayAway(Dialer.reason(e), e);
    }
  }

  private static CulvertException refusal(WireException refusal) {
    WireFailure failure = refusal.failure();
    ErrorCode code = Enums.getIfPresent(ErrorCode.class, failure.getCode()).or(ErrorCode.INTERNAL);
    return new CulvertException(
        new Failure(code, failure.getMessage(), failure.getHint()), failure.getRetryable(), null);
  }

  private CulvertException relayAway(String reason, Exception cause) {
    // The build decides when to try again; the channel's own back-off would outlast its window.
    channel.resetConnectBackoff();
    return CulvertException.retryable(
        ErrorCode.AGENT_OFFLINE,
        "The worker cannot reach the relay at " + relay + ", and so no agent (" + reason + ").",
        "Check that the relay is running, and read its log.",
        cause);
  }

  @Override
  public void close() {
    channel.shutdownNow();
    timer.shutdownNow();
  }
}
