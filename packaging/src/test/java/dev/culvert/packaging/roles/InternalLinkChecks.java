package dev.culvert.packaging.roles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Node;
import dev.culvert.proto.trust.Certificates;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.AdmissionGrpc;
import dev.culvert.proto.v1.CheckConnectionRequest;
import dev.culvert.proto.v1.RegistryGrpc;
import dev.culvert.proto.v1.RelayKey;
import dev.culvert.proto.v1.RotateRequest;
import dev.culvert.proto.v1.SealingGrpc;
import dev.culvert.proto.v1.SourceCallsGrpc;
import dev.culvert.proto.v1.WorkerKey;
import dev.culvert.proto.wire.FailoverChannel;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.WireException;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.store.keys.SealingKey;
import dev.culvert.testing.Scratch;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/**
 * Who may call what at the internal ports. The certificates come from the cluster's own authority.
 */
abstract class InternalLinkChecks {
  private final Cluster cluster;
  private final CertificateAuthority authority;

  InternalLinkChecks(Cluster cluster) {
    this.cluster = cluster;
    authority =
        CertificateAuthority.open(
            cluster.server(0).data().resolve("keys/authority.pem"), Clock.systemUTC());
  }

  @Test
  void aWorkerAnswersServersOnly() throws IOException, GeneralSecurityException {
    Consumer<Channel> check =
        channel ->
            SourceCallsGrpc.newBlockingStub(channel)
                .checkConnection(CheckConnectionRequest.getDefaultInstance());
    Consumer<Channel> rotate =
        channel -> SealingGrpc.newBlockingStub(channel).rotate(RotateRequest.getDefaultInstance());
    Node worker = cluster.worker(0);
    assertThat(outcome(worker, issue(authority, new Peer.Server()), check)).isEqualTo("OK");
    for (Identity other :
        Arrays.asList(
            null,
            joinedRelay(),
            issue(authority, new Peer.Relay()),
            issue(authority, new Peer.Worker()),
            issue(authority, new Peer.Box("o", "a", "b")))) {
      assertThat(List.of(outcome(worker, other, check), outcome(worker, other, rotate)))
          .containsOnly("FORBIDDEN");
    }

    CertificateAuthority foreign =
        CertificateAuthority.open(
            Scratch.folder("foreign").resolve("authority.pem"), Clock.systemUTC());
    KeyPair key = Certificates.newKey();
    Identity expired =
        Identity.of(key, authority.issue(new Peer.Server(), key.getPublic(), Duration.ofHours(-1)));
    assertThat(
            List.of(
                outcome(worker, issue(foreign, new Peer.Server()), check),
                outcome(worker, expired, check)))
        .containsOnly("no connection");
  }

  @Test
  void theRegistryAnswersJoinedRelaysOnly() throws IOException, GeneralSecurityException {
    Consumer<Channel> certify =
        channel ->
            RegistryGrpc.newBlockingStub(channel)
                .certifyRelay(
                    RelayKey.newBuilder().setPublicKey(encode(Certificates.newKey())).build());
    Node server = cluster.server(1);
    assertThat(outcome(server, joinedRelay(), certify)).isEqualTo("OK");
    for (Identity other :
        Arrays.asList(
            null,
            issue(authority, new Peer.Relay()),
            issue(authority, new Peer.Worker()),
            issue(authority, new Peer.Box("o", "a", "b")))) {
      assertThat(outcome(server, other, certify)).isEqualTo("FORBIDDEN");
    }
    Identity namesake = issue(authority, new Peer.RelayHost(cluster.relay(0).name()));
    assertThat(outcome(server, namesake, certify)).isEqualTo("UNAVAILABLE");
  }

  @Test
  void aWorkersCertificateTakesTheSealingKey() throws IOException, GeneralSecurityException {
    SealingKey real = SealingKey.load(cluster.worker(0).data().resolve("keys/sealing.key"));
    KeyPair key = Certificates.newKey();
    String claim = InternalTls.workerClaim(authority.fingerprint(), key.getPublic());
    Node server = cluster.server(0);
    assertThat(outcome(server, null, certifyWorker(key, real.sign(claim)))).isEqualTo("OK");
    assertThat(
            List.of(
                outcome(server, joinedRelay(), certifyWorker(key, new byte[0])),
                outcome(
                    server, joinedRelay(), certifyWorker(key, SealingKey.generate().sign(claim))),
                outcome(server, null, certifyWorker(Certificates.newKey(), real.sign(claim)))))
        .containsOnly("FORBIDDEN");
  }

  @Test
  void onlyAServerOfThisPlatformPassesForOne() {
    assertThatThrownBy(() -> requireServer(cluster.worker(0), authority.fingerprint()))
        .hasMessageContaining("it has another role: culvert:worker");
    assertThatThrownBy(() -> requireServer(cluster.server(0), new Fingerprint("00")))
        .hasMessageContaining("not from this platform");
  }

  private static void requireServer(Node node, Fingerprint trusted) {
    try (FailoverChannel links =
        new FailoverChannel(
            "server",
            () -> List.of(address(node)),
            InternalTls.client(trusted, Peer.Server.class::isInstance, null))) {
      links.require();
    }
  }

  private static Consumer<Channel> certifyWorker(KeyPair key, byte[] signature) {
    return channel ->
        AdmissionGrpc.newBlockingStub(channel)
            .certifyWorker(
                WorkerKey.newBuilder()
                    .setPublicKey(encode(key))
                    .setSignature(ByteString.copyFrom(signature))
                    .build());
  }

  /** OK, the code of the refusal, or that no call got through. */
  private String outcome(Node node, Identity caller, Consumer<Channel> call) {
    SslContext tls =
        InternalTls.client(
            authority.fingerprint(), any -> true, caller == null ? null : () -> caller);
    ManagedChannel channel = RelayChannels.to(address(node), tls, Liveness.DEFAULT).build();
    try {
      call.accept(channel);
      return "OK";
    } catch (StatusRuntimeException e) {
      return WireException.from(e).map(WireException::code).orElse("no connection");
    } finally {
      channel.shutdownNow();
    }
  }

  private Identity joinedRelay() throws IOException, GeneralSecurityException {
    JsonNode pass =
        Client.parse(Files.readString(cluster.relay(0).data().resolve("keys/relay.json")));
    String pem = pass.path("certificates").asText();
    return new Identity(
        Certificates.keyFromPem(pass.path("key").asText()),
        Certificates.certificateFromPem(pem, 0),
        Certificates.certificateFromPem(pem, 1));
  }

  private static Identity issue(CertificateAuthority by, Peer peer) {
    KeyPair key = Certificates.newKey();
    return Identity.of(key, by.issue(peer, key.getPublic()));
  }

  private static ByteString encode(KeyPair key) {
    return ByteString.copyFrom(key.getPublic().getEncoded());
  }

  private static HostPort address(Node node) {
    return new HostPort("127.0.0.1", node.port(Node.Link.INTERNAL));
  }
}
