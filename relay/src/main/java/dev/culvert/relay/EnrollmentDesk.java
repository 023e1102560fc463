package dev.culvert.relay;

import dev.culvert.proto.v1.BoxStanding;
import dev.culvert.proto.v1.CheckRequest;
import dev.culvert.proto.v1.EnrollRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.RenewRequest;
import dev.culvert.proto.wire.Replies;
import dev.culvert.proto.wire.WireException;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Semaphore;

/** Passes enrolment on to the server, vouching for the box that the TLS handshake proved. */
final class EnrollmentDesk extends EnrollmentGrpc.EnrollmentImplBase {
  /** Anyone may ask to enrol, so few may at once: the server's database is for the others too. */
  private final Semaphore enrolling = new Semaphore(8);

  private final io.grpc.Channel server;

  EnrollmentDesk(io.grpc.Channel server) {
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
      Replies.send(reply, () -> RegistryCalls.registry(server).enroll(request));
    } finally {
      enrolling.release();
    }
  }

  @Override
  public void renew(RenewRequest request, StreamObserver<IssuedCertificate> reply) {
    Replies.send(
        reply,
        () -> RegistryCalls.registry(server).renew(RegistryCalls.name(Visitor.current().box())));
  }

  @Override
  public void check(CheckRequest request, StreamObserver<BoxStanding> reply) {
    Replies.send(
        reply,
        () -> RegistryCalls.registry(server).check(RegistryCalls.name(Visitor.current().box())));
  }
}
