package dev.culvert.server.nodes;

import dev.culvert.proto.wire.UnaryReplies;
import dev.culvert.proto.wire.WireException;
import dev.culvert.server.api.ErrorReplies;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import io.grpc.stub.StreamObserver;
import java.util.function.Supplier;

/** Answers another role's call, with any failure in the words that users see. */
public final class InternalReplies {
  private InternalReplies() {}

  public static <T> void send(StreamObserver<T> reply, Supplier<T> value) {
    UnaryReplies.send(
        reply,
        () -> {
          try {
            return value.get();
          } catch (RuntimeException e) {
            throw forWire(e);
          }
        });
  }

  /** A fault here is no verdict on the caller, whose process would end at a refusal. */
  static WireException forWire(RuntimeException thrown) {
    Failure failure = ErrorReplies.explain(thrown);
    String code = failure.code().name();
    return failure.code() == ErrorCode.UNAVAILABLE || failure.code() == ErrorCode.INTERNAL
        ? WireException.retryable(code, failure.message(), failure.hint())
        : new WireException(code, failure.message(), failure.hint());
  }
}
