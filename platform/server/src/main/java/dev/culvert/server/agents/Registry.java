package dev.culvert.server.agents;

import com.google.protobuf.ByteString;
import dev.culvert.proto.v1.BoxName;
import dev.culvert.proto.v1.BoxStanding;
import dev.culvert.proto.v1.EnrollRequest;
import dev.culvert.proto.v1.Grant;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.PackagePart;
import dev.culvert.proto.v1.PackageRequest;
import dev.culvert.proto.v1.PresenceReply;
import dev.culvert.proto.v1.PresenceReport;
import dev.culvert.proto.v1.RegistryGrpc;
import dev.culvert.proto.v1.RelayKey;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.UnaryReplies;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.database.Database;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Clock;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers relays. It must be reachable by relays only, and lets each speak for itself alone. */
public final class Registry extends RegistryGrpc.RegistryImplBase {
  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);

  private final Database database;
  private final CertificateAuthority authority;
  private final SitePackage sitePackage;
  private final Clock clock;
  private final RelayListing relays;

  public Registry(
      Database database, CertificateAuthority authority, SitePackage sitePackage, Clock clock) {
    this.database = database;
    this.authority = authority;
    this.sitePackage = sitePackage;
    this.clock = clock;
    this.relays = new RelayListing(authority);
  }

  @Override
  public void enroll(EnrollRequest request, StreamObserver<IssuedCertificate> reply) {
    UnaryReplies.send(
        reply,
        () -> {
          ByteString key =
              ByteString.copyFrom(authority.acceptKey(request.getPublicKey()).getEncoded());
          IssuedCertificate.Builder issued =
              certify(
                  stored(
                      handle ->
                          AgentTokens.redeem(handle, request.getSecret(), key, clock.instant())))
                  .toBuilder();
          issued.getStandingBuilder().setRelays(stored(relays::current));
          return issued.build();
        });
  }

  @Override
  public void renew(BoxName box, StreamObserver<IssuedCertificate> reply) {
    UnaryReplies.send(
        reply, () -> certify(stored(handle -> Boxes.accepted(handle, box.getBoxId()))));
  }

  @Override
  public void check(BoxName box, StreamObserver<BoxStanding> reply) {
    UnaryReplies.send(
        reply, () -> standing(stored(handle -> Boxes.accepted(handle, box.getBoxId()))));
  }

  @Override
  public void certifyRelay(RelayKey key, StreamObserver<IssuedCertificate> reply) {
    UnaryReplies.send(
        reply,
        () -> authority.issueRelay(CallingRelay.name(), authority.acceptKey(key.getPublicKey())));
  }

  @Override
  public void report(PresenceReport report, StreamObserver<PresenceReply> reply) {
    UnaryReplies.send(
        reply,
        () ->
            stored(
                handle ->
                    AgentPresence.record(handle, CallingRelay.name(), report)
                        .setRelays(relays.current(handle))
                        .build()));
  }

  @Override
  public void explainAbsence(Grant grant, StreamObserver<WireFailure> reply) {
    UnaryReplies.send(
        reply,
        () ->
            AgentOffline.of(
                stored(
                    handle -> Agents.states(handle, grant.getOntologyRid(), grant.getAgentRid()))));
  }

  @Override
  public void fetchPackage(PackageRequest request, StreamObserver<PackagePart> parts) {
    PackageTransfer.start(sitePackage, (ServerCallStreamObserver<PackagePart>) parts);
  }

  private <T> T stored(Function<Handle, T> work) {
    try {
      return database.inTransaction(work);
    } catch (JdbiException e) {
      LOG.warn("Cannot answer a relay: {}", e.toString());
      throw WireException.retryable(
          "UNAVAILABLE", "The platform cannot reach its database.", "Try again shortly.");
    }
  }

  private IssuedCertificate certify(Boxes.Box box) {
    return authority.issue(box.peer(), authority.acceptKey(box.publicKey())).toBuilder()
        .setStanding(standing(box))
        .build();
  }

  private BoxStanding standing(Boxes.Box box) {
    return BoxStanding.newBuilder()
        .setAgentName(box.agentName())
        .setEpochMillis(clock.millis())
        .build();
  }
}
