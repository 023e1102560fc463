package dev.culvert.relay.control;

import dev.culvert.proto.v1.BoxStanding;
import dev.culvert.proto.v1.CheckRequest;
import dev.culvert.proto.v1.EnrollRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.RenewRequest;
import dev.culvert.proto.wire.UnaryReplies;
import dev.culvert.proto.wire.WireException;
import dev.culvert.relay.port.SiteConnection;
import dev.culvert.relay.registry.RegistryCalls;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Semaphore;

/** Passes enrolment on to the server, vouching for the box that the TLS handshake proved. */
public final class EnrollmentEndpoint extends EnrollmentGrpc.EnrollmentImplBase {
  /** Anyone may ask to enrol, so few may at once: the server's database is for the others too. */
  private final Semaphore enrolling = new Semaphore(8);

  private final io.grpc.Channel server;

  public EnrollmentEndpoint(io.grpc.Channel server) {
    this.server = server;
  }

  @Override
  public void enroll(EnrollRequest request, StreamObserver<IssuedCertificate> reply) {
    if (!enrolling.tryAcquire()) {
      reply.onError(
          WireException.retryable(
                  "UNAVAILABLE",
                  "The relay is busy enrolling other boxes.",
                  "Run the same command again.")
              .toStatus());
      return;
    }
    try {
      UnaryReplies.send(reply, () -> RegistryCalls.registry(server).enroll(request));
    } finally {
      enrolling.release();
    }
  }

  @Override
  public void renew(RenewRequest request, StreamObserver<IssuedCertificate> reply) {
    UnaryReplies.send(
        reply,
        () ->
            RegistryCalls.registry(server)
                .renew(RegistryCalls.name(SiteConnection.current().box())));
  }

  @Override
  public void check(CheckRequest request, StreamObserver<BoxStanding> reply) {
    UnaryReplies.send(
        reply,
        () ->
            RegistryCalls.registry(server)
                .check(RegistryCalls.name(SiteConnection.current().box())));
  }
}
