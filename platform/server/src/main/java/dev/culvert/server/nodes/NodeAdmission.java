package dev.culvert.server.nodes;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.AdmissionGrpc;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.JoinReply;
import dev.culvert.proto.v1.JoinRequest;
import dev.culvert.proto.v1.WorkerKey;
import dev.culvert.proto.wire.WireException;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.agents.Relays;
import dev.culvert.store.access.Audit;
import dev.culvert.store.database.Database;
import dev.culvert.store.keys.PinnedKey;
import io.grpc.stub.StreamObserver;
import java.security.PublicKey;
import java.time.Duration;
import org.jdbi.v3.core.Handle;

/** Gives relays and workers their certificates. Anyone may call, so each call brings its proof. */
public final class NodeAdmission extends AdmissionGrpc.AdmissionImplBase {
  /** An end would add nothing: servers look the host's key up at every call. */
  private static final Duration HOST_LIFE = Duration.ofDays(36_525);

  /** Short, since relays honour it even after the sealing key has been rotated. */
  private static final Duration WORKER_LIFE = Duration.ofDays(1);

  private final Database database;
  private final CertificateAuthority authority;
  private final PinnedKey sealingKey;

  public NodeAdmission(Database database, CertificateAuthority authority, PinnedKey sealingKey) {
    this.database = database;
    this.authority = authority;
    this.sealingKey = sealingKey;
  }

  @Override
  public void joinRelay(JoinRequest request, StreamObserver<JoinReply> reply) {
    InternalReplies.send(reply, () -> database.inTransaction(handle -> join(handle, request)));
  }

  @Override
  public void certifyWorker(WorkerKey request, StreamObserver<IssuedCertificate> reply) {
    InternalReplies.send(
        reply,
        () -> {
          PublicKey key = authority.acceptKey(request.getPublicKey());
          String claim = InternalTls.workerClaim(authority.fingerprint(), key);
          if (database
              .query(sealingKey::latest)
              .filter(known -> known.signed(claim, request.getSignature().toByteArray()))
              .isEmpty()) {
            // A worker that asks again has caught up, if a rotation came in between.
            throw WireException.retryable(
                "FORBIDDEN",
                "the caller does not hold the platform's sealing key",
                "Copy keys/sealing.key from a running worker.");
          }
          return authority.issue(new Peer.Worker(), key, WORKER_LIFE);
        });
  }

  private JoinReply join(Handle handle, JoinRequest request) {
    PublicKey key = authority.acceptKey(request.getPublicKey());
    RelayHosts.Host host =
        RelayHosts.redeem(handle, request.getSecret(), Fingerprint.of(key))
            .orElseThrow(
                () ->
                    new WireException(
                        "UNAUTHENTICATED",
                        "the join token has been used, replaced or revoked, or is over 24 hours old",
                        "Issue another: culvert nodes add-relay NAME --address HOST:PORT"));
    Relays.admit(handle, host.name(), host.address(), host.workerAddress());
    Audit.record(handle, null, host.name(), "relay.join", host.name(), host.name());
    return JoinReply.newBuilder()
        .setCertificate(authority.issue(new Peer.RelayHost(host.name()), key, HOST_LIFE))
        .setAddress(host.address().toString())
        .build();
  }
}
