package dev.culvert.relay;

import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.WireException;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** The other end of a connection, as far as TLS has shown who it is. */
record Visitor(Lobby.Seat seat, @Nullable Peer peer, Instant certificateExpiry, Semaphore calls) {
  static final Attributes.Key<Visitor> ATTRIBUTE = Attributes.Key.create("visitor");
  private static final Context.Key<Visitor> CURRENT = Context.key("visitor");

  static Visitor of(Lobby.Seat seat, SSLSession session) {
    Semaphore calls = new Semaphore(CallLimit.PER_CONNECTION);
    try {
      X509Certificate certificate = (X509Certificate) session.getPeerCertificates()[0];
      return new Visitor(seat, Peer.of(certificate), certificate.getNotAfter().toInstant(), calls);
    } catch (SSLPeerUnverifiedException | CertificateException e) {
      return new Visitor(seat, null, Instant.MIN, calls);
    }
  }

  /** The caller of the gRPC method that is running. */
  static Visitor current() {
    return CURRENT.get();
  }

  static ServerInterceptor intoContext() {
    return new ServerInterceptor() {
      @Override
      public <Q, R> ServerCall.Listener<Q> interceptCall(
          ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        Context context = Context.current().withValue(CURRENT, call.getAttributes().get(ATTRIBUTE));
        return Contexts.interceptCall(context, call, headers, next);
      }
    };
  }

  Peer.Box box() {
    if (peer instanceof Peer.Box box) {
      return box;
    }
    throw new WireException(
        "UNAUTHENTICATED",
        "This call needs an agent's certificate.",
        "Run `culvert-agent enroll` first.");
  }
}
