package dev.culvert.worker.tunnel;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.tunnel.TlsConnection;
import dev.culvert.proto.tunnel.Tunnel;
import dev.culvert.proto.v1.RelayPing;
import dev.culvert.proto.v1.SignedGrant;
import dev.culvert.proto.v1.SwitchboardGrpc;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.TcpDialer;
import io.grpc.ManagedChannel;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;

/** A worker's connection to one relay. */
final class RelayClient {
  private static final Duration PING_LIMIT = Duration.ofSeconds(3);
  private static final Duration OPEN_LIMIT = Duration.ofSeconds(90);
  private static final Duration JOIN_LIMIT = Duration.ofSeconds(15);

  private final HostPort address;
  private final Liveness liveness;
  private final SslContext tunnelTls;
  private final ManagedChannel channel;

  /** One certificate serves for TLS throughout: it is the grants that need a current one. */
  RelayClient(HostPort address, Identity identity, Liveness liveness, Clock clock) {
    Fingerprint authority = Fingerprint.of(identity.authority());
    this.address = address;
    this.liveness = liveness;
    this.tunnelTls = Tls.client(Tls.TUNNEL, authority, identity, clock);
    this.channel =
        RelayChannels.to(address, Tls.client(Tls.GRPC, authority, identity, clock), liveness)
            .build();
  }

  /** Throws unless the relay answers promptly. */
  void ping() {
    stub(PING_LIMIT).ping(RelayPing.getDefaultInstance());
  }

  Tunnel open(SignedGrant grant, ScheduledExecutorService timer) throws IOException {
    ByteString ticket = stub(OPEN_LIMIT).open(grant).getTicket();
    TlsConnection connection =
        TlsConnection.open(TcpDialer.connect(address, JOIN_LIMIT), tunnelTls, address, JOIN_LIMIT);
    return Tunnel.join(connection, ticket, liveness, timer);
  }

  private SwitchboardGrpc.SwitchboardBlockingStub stub(Duration limit) {
    return SwitchboardGrpc.newBlockingStub(channel).withDeadlineAfter(limit.toSeconds(), SECONDS);
  }

  /** Calls that are under way go on. */
  void shutdown() {
    channel.shutdown();
  }

  void close() {
    channel.shutdownNow();
  }
}
