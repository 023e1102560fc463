package dev.culvert.relay.port;

import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.WireException;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import java.util.Objects;
import java.util.concurrent.Semaphore;

/**
 * Holds a site's connection to a few calls at once. Each call may take a message's memory, a thread
 * and one of the server's database connections, which all ontologies share.
 */
public final class CallLimit implements ServerInterceptor {
  static final int PER_CONNECTION = 8;

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    SiteConnection client = SiteConnection.current();
    if (client.peer() instanceof Peer.Worker) {
      return next.startCall(call, headers);
    }
    Semaphore calls = client.calls();
    if (!calls.tryAcquire()) {
      StatusRuntimeException refusal =
          new WireException(
                  "LIMIT_EXCEEDED",
                  "A connection may have " + PER_CONNECTION + " calls open at once.",
                  "Wait for one of them to end.")
              .toStatus();
      call.close(refusal.getStatus(), Objects.requireNonNull(refusal.getTrailers()));
      return new ServerCall.Listener<>() {};
    }
    // gRPC cancels a call's context however the call ends.
    Context.current().addListener(ended -> calls.release(), Runnable::run);
    return next.startCall(call, headers);
  }
}
