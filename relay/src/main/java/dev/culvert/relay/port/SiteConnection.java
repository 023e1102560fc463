package dev.culvert.relay.port;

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
public record SiteConnection(
    AdmissionControl.Slot slot, @Nullable Peer peer, Instant certificateExpiry, Semaphore calls) {
  public static final Attributes.Key<SiteConnection> ATTRIBUTE = Attributes.Key.create("client");
  private static final Context.Key<SiteConnection> CURRENT = Context.key("client");

  public static SiteConnection of(AdmissionControl.Slot slot, SSLSession session) {
    Semaphore calls = new Semaphore(CallLimit.PER_CONNECTION);
    try {
      X509Certificate certificate = (X509Certificate) session.getPeerCertificates()[0];
      return new SiteConnection(
          slot, Peer.of(certificate), certificate.getNotAfter().toInstant(), calls);
    } catch (SSLPeerUnverifiedException | CertificateException e) {
      return new SiteConnection(slot, null, Instant.MIN, calls);
    }
  }

  /** The caller of the gRPC method that is running. */
  public static SiteConnection current() {
    return CURRENT.get();
  }

  public static ServerInterceptor intoContext() {
    return new ServerInterceptor() {
      @Override
      public <Q, R> ServerCall.Listener<Q> interceptCall(
          ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        Context context = Context.current().withValue(CURRENT, call.getAttributes().get(ATTRIBUTE));
        return Contexts.interceptCall(context, call, headers, next);
      }
    };
  }

  public Peer.Box box() {
    if (peer instanceof Peer.Box box) {
      return box;
    }
    throw new WireException(
        "UNAUTHENTICATED",
        "This call needs an agent's certificate.",
        "Run `culvert-agent enroll` first.");
  }
}
