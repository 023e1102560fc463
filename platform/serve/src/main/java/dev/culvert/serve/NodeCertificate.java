package dev.culvert.serve;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.RenewingIdentity;
import dev.culvert.proto.v1.AdmissionGrpc;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.WorkerKey;
import dev.culvert.proto.wire.FailoverChannel;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.keys.HeldKey;
import dev.culvert.store.nodes.KnownAuthority;
import dev.culvert.store.secrets.PrivateFiles;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;

/** The certificate of a server or worker, whose key is in memory only. */
final class NodeCertificate implements Supplier<Identity> {
  private final RenewingIdentity renewing;
  private volatile Identity latest;

  private NodeCertificate(Routine routine, RenewingIdentity renewing) {
    this.renewing = renewing;
    latest = renewing.current();
    routine.repeat(
        Duration.ofSeconds(10), "renew its certificate", () -> latest = renewing.current());
  }

  /** For a process that holds the authority's key. */
  static NodeCertificate issued(Routine routine, CertificateAuthority authority, Peer peer) {
    return new NodeCertificate(
        routine, new RenewingIdentity(key -> authority.issue(peer, key), Clock.systemUTC()));
  }

  /** For a worker on its own. Waits for a server, and shows it that it holds the sealing key. */
  static NodeCertificate requested(NodeContext context, HeldKey sealingKey) {
    Routine routine = context.routine();
    Fingerprint authority = routine.patiently(() -> authority(context));
    FailoverChannel servers =
        context.own(
            new FailoverChannel(
                "server",
                () -> context.addressesOf(ProcessRole.SERVER),
                InternalTls.client(authority, Peer.Server.class::isInstance, null)));
    Function<PublicKey, IssuedCertificate> certify =
        key -> {
          servers.require();
          sealingKey.tend();
          byte[] proof = sealingKey.current().sign(InternalTls.workerClaim(authority, key));
          return AdmissionGrpc.newBlockingStub(servers)
              .withDeadlineAfter(Duration.ofSeconds(10))
              .certifyWorker(
                  WorkerKey.newBuilder()
                      .setPublicKey(ByteString.copyFrom(key.getEncoded()))
                      .setSignature(ByteString.copyFrom(proof))
                      .build());
        };
    return new NodeCertificate(
        routine, routine.patiently(() -> new RenewingIdentity(certify, Clock.systemUTC())));
  }

  /** Never blocks, so a handshake may ask. */
  @Override
  public Identity get() {
    return latest;
  }

  RenewingIdentity renewing() {
    return renewing;
  }

  /**
   * Kept from the first start, so that writing to the database is not enough to pose as a server.
   */
  private static Fingerprint authority(NodeContext context) {
    String known =
        context
            .database()
            .query(KnownAuthority::find)
            .orElseThrow(
                () ->
                    new CulvertException(
                        ErrorCode.UNAVAILABLE,
                        "no server has used this database yet",
                        "Start one, or check --database-url."));
    Path file = context.data().keys().resolve("authority.sha256");
    if (!PrivateFiles.readOrCreate(file, () -> known + "\n").strip().equals(known)) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the database names another certificate authority than " + file,
          "Check --database-url. If you replaced the authority, delete that file.");
    }
    return new Fingerprint(known);
  }
}
