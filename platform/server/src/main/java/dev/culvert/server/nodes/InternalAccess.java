package dev.culvert.server.nodes;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.AttendanceGrpc;
import dev.culvert.proto.wire.WireException;
import dev.culvert.server.agents.CallingRelay;
import dev.culvert.store.access.Suspensions;
import dev.culvert.store.database.Database;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** Decides who may call a service of the internal port. */
public final class InternalAccess {
  /** A caller whose certificate the handshake has checked. */
  private record Shown(Peer peer, Fingerprint key) {}

  private InternalAccess() {}

  public static ServerInterceptor serversOnly() {
    return new ServerInterceptor() {
      @Override
      public <Q, R> ServerCall.Listener<Q> interceptCall(
          ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        return shown(call).filter(caller -> caller.peer() instanceof Peer.Server).isPresent()
            ? next.startCall(call, headers)
            : refuse(call, notFor("servers"));
      }
    };
  }

  /** Lets in the relays that have joined, under their names. Revoking ends their open calls too. */
  public static ServerInterceptor relaysOnly(Database database) {
    return new RelayGate(database);
  }

  private static final class RelayGate implements ServerInterceptor {
    private final Database database;
    private final Cache<Shown, Boolean> accepted =
        CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(1)).build();

    RelayGate(Database database) {
      this.database = database;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
      Shown caller = shown(call).orElse(null);
      if (caller == null || !(caller.peer() instanceof Peer.RelayHost relay)) {
        return refuse(call, notFor("relays that have joined"));
      }
      Optional<WireException> objection = objection(call, caller, relay.name());
      if (objection.isPresent()) {
        return refuse(call, objection.get());
      }
      return new SimpleForwardingServerCallListener<>(
          Contexts.interceptCall(CallingRelay.named(relay.name()), call, headers, next)) {
        private boolean refused;

        @Override
        public void onMessage(Q message) {
          if (!refused) {
            Optional<WireException> now = objection(call, caller, relay.name());
            refused = now.isPresent();
            now.ifPresentOrElse(reason -> refuse(call, reason), () -> super.onMessage(message));
          }
        }

        @Override
        public void onHalfClose() {
          if (!refused) {
            super.onHalfClose();
          }
        }
      };
    }

    private Optional<WireException> objection(ServerCall<?, ?> call, Shown caller, String name) {
      try {
        if (accepted.getIfPresent(caller) == null) {
          if (!database.query(handle -> RelayHosts.accepts(handle, name, caller.key()))) {
            return Optional.of(revoked(call, name));
          }
          if (database.query(handle -> Suspensions.has(handle, name))) {
            return Optional.of(
                WireException.retryable(
                    "UNAVAILABLE", Suspensions.reason("the relay " + name), Suspensions.HINT));
          }
          accepted.put(caller, true);
        }
        return Optional.empty();
      } catch (RuntimeException e) {
        return Optional.of(InternalReplies.forWire(e));
      }
    }
  }

  /** A relay passes other refusals on to sites, which must not give up because of this one. */
  private static WireException revoked(ServerCall<?, ?> call, String name) {
    String message = "the relay " + name + " has been revoked, or another has joined in its place";
    return AttendanceGrpc.SERVICE_NAME.equals(call.getMethodDescriptor().getServiceName())
        ? new WireException(
            "UNAUTHENTICATED",
            message,
            "To bring it back, start it with a new token from culvert nodes add-relay.")
        : WireException.retryable("UNAVAILABLE", message, "Try another relay.");
  }

  private static Optional<Shown> shown(ServerCall<?, ?> call) {
    try {
      SSLSession session =
          requireNonNull(call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION));
      X509Certificate certificate = (X509Certificate) session.getPeerCertificates()[0];
      return Optional.of(
          new Shown(Peer.of(certificate), Fingerprint.of(certificate.getPublicKey())));
    } catch (SSLPeerUnverifiedException | CertificateException e) {
      return Optional.empty();
    }
  }

  private static WireException notFor(String callers) {
    return new WireException(
        "FORBIDDEN", "this call is for " + callers + " only", "Check which role was dialled.");
  }

  private static <Q> ServerCall.Listener<Q> refuse(ServerCall<Q, ?> call, WireException reason) {
    StatusRuntimeException status = reason.toStatus();
    call.close(status.getStatus(), requireNonNull(status.getTrailers()));
    return new ServerCall.Listener<>() {};
  }
}
