package dev.culvert.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.culvert.proto.trust.Certificates;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.AttendRequest;
import dev.culvert.proto.v1.AttendanceGrpc;
import dev.culvert.proto.wire.FailoverChannel;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.nodes.InternalAccess;
import dev.culvert.server.nodes.RelayHeartbeats;
import dev.culvert.store.database.Database;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import io.grpc.Server;
import java.net.InetSocketAddress;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A link between two roles outlasts what passes. */
class InternalPortTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration DAY = Duration.ofDays(1);

  @AutoClose private final Lifetime lifetime = new Lifetime();
  private final Database database =
      lifetime.own(Database.open(PostgresServer.shared().newStoreUrl()));
  private final CertificateAuthority authority =
      CertificateAuthority.open(Scratch.folder("keys").resolve("authority.pem"), Clock.systemUTC());
  private final InternalPort port = new InternalPort(database);

  @Test
  void renewedCertificatesServeWithoutARestartAtEitherEnd() {
    AtomicReference<Identity> worker =
        new AtomicReference<>(issue(new Peer.Worker(), DAY.negated()));
    AtomicReference<Identity> server =
        new AtomicReference<>(issue(new Peer.Server(), DAY.negated()));
    FailoverChannel link = link(server::get, worker::get);
    assertThatThrownBy(link::require).hasMessageContaining("answers");

    worker.set(issue(new Peer.Worker(), DAY));
    server.set(issue(new Peer.Server(), DAY));
    await().atMost(PATIENCE).ignoreExceptions().untilAsserted(link::require);
  }

  @Test
  void aRelayOutlastsAServersFaultButNotItsOwnRevocation() {
    Identity relay = issue(new Peer.RelayHost("east"), DAY);
    Identity server = issue(new Peer.Server(), DAY);
    sql(
        "INSERT INTO relay_host (name, address, worker_address, host_key) VALUES ('east', '', '', ?)",
        Fingerprint.of(relay.key().getPublic()).hex());
    port.behind(InternalAccess.relaysOnly(database), new RelayHeartbeats(database));
    FailoverChannel link = link(() -> relay, () -> server);
    await().atMost(PATIENCE).ignoreExceptions().untilAsserted(link::require);
    Runnable attend =
        () -> AttendanceGrpc.newBlockingStub(link).attend(AttendRequest.getDefaultInstance());

    // It stands for any write that the database refuses, as a standby does during a failover.
    sql("ALTER TABLE relay_host ADD CONSTRAINT refused CHECK (seen_at IS NULL)");
    Routine routine = lifetime.own(new Routine());
    AtomicInteger tries = new AtomicInteger();
    routine.patiently(
        () -> {
          if (tries.incrementAndGet() == 2) {
            sql("ALTER TABLE relay_host DROP CONSTRAINT refused");
          }
          attend.run();
          return true;
        });
    assertThat(tries).hasValueGreaterThan(1);

    sql("UPDATE relay_host SET host_key = NULL");
    routine.repeat(Duration.ofMillis(100), "attend", attend);
    assertThat(routine.awaitRefusal()).hasMessageContaining("has been revoked");
  }

  private FailoverChannel link(Supplier<Identity> caller, Supplier<Identity> called) {
    Server open = port.open(new InetSocketAddress("127.0.0.1", 0), called);
    lifetime.own(open::shutdownNow);
    return lifetime.own(
        new FailoverChannel(
            "peer",
            () -> List.of(new HostPort("127.0.0.1", open.getPort())),
            InternalTls.client(authority.fingerprint(), any -> true, caller)));
  }

  private Identity issue(Peer peer, Duration life) {
    KeyPair key = Certificates.newKey();
    return Identity.of(key, authority.issue(peer, key.getPublic(), life));
  }

  private void sql(String statement, Object... arguments) {
    database.execute(handle -> handle.execute(statement, arguments));
  }
}
