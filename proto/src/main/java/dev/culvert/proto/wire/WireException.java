package dev.culvert.proto.wire;

import com.google.common.base.Throwables;
import dev.culvert.proto.v1.WireFailure;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoUtils;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries a {@link WireFailure} to the user, within a process or across a gRPC call. */
public final class WireException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Metadata.Key<WireFailure> TRAILER =
      Metadata.Key.of(
          "culvert-failure-bin", ProtoUtils.metadataMarshaller(WireFailure.getDefaultInstance()));

  private final WireFailure failure;

  public WireException(WireFailure failure, @Nullable Throwable cause) {
    super(failure.getMessage(), cause);
    this.failure = failure;
  }

  public WireException(String code, String message, String hint) {
    this(code, message, hint, null);
  }

  public WireException(String code, String message, String hint, @Nullable Throwable cause) {
    this(WireFailure.newBuilder().setCode(code).setMessage(message).setHint(hint).build(), cause);
  }

  /** A failure that may pass by itself. */
  public static WireException retryable(String code, String message, String hint) {
    WireFailure.Builder failure =
        WireFailure.newBuilder().setCode(code).setMessage(message).setHint(hint);
    return new WireException(failure.setRetryable(true).build(), null);
  }

  /** The failure that was thrown here or that the other end sent; empty for any other fault. */
  public static Optional<WireException> from(Throwable thrown) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof WireException own) {
        return Optional.of(own);
      }
    }
    return Optional.ofNullable(Status.trailersFromThrowable(thrown))
        .map(trailers -> trailers.get(TRAILER))
        .map(failure -> new WireException(failure, thrown));
  }

  /** What a service hands to {@code onError}, for {@link #from} to read at the other end. */
  public StatusRuntimeException toStatus() {
    Metadata trailers = new Metadata();
    trailers.put(TRAILER, failure);
    Status status = failure.getRetryable() ? Status.UNAVAILABLE : Status.FAILED_PRECONDITION;
    return status.withDescription(failure.getMessage()).asRuntimeException(trailers);
  }

  public WireFailure failure() {
    return failure;
  }

  public String code() {
    return failure.getCode();
  }
}
