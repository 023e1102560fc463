package dev.culvert.proto.wire;

import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.util.function.Supplier;

/** Answers a unary call. */
public final class UnaryReplies {
  private UnaryReplies() {}

  /** Sends the value, or the refusal that was thrown instead, here or by a call further on. */
  public static <T> void send(StreamObserver<T> reply, Supplier<T> value) {
    try {
      reply.onNext(value.get());
      reply.onCompleted();
    } catch (WireException e) {
      reply.onError(e.toStatus());
    } catch (StatusRuntimeException e) {
      reply.onError(e);
    }
  }
}
