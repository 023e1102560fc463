package dev.culvert.store.errors;

import org.jspecify.annotations.Nullable;

/** Carries a {@link Failure} to the user. Any other exception is a fault in Culvert. */
public final class CulvertException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Failure failure;
  private final boolean retryable;

  public CulvertException(ErrorCode code, String message, String hint) {
    this(new Failure(code, message, hint), false, null);
  }

  public CulvertException(ErrorCode code, String message, String hint, @Nullable Throwable cause) {
    this(new Failure(code, message, hint), false, cause);
  }

  public CulvertException(Failure failure, boolean retryable, @Nullable Throwable cause) {
    super(failure.message(), cause);
    this.failure = failure;
    this.retryable = retryable;
  }

  /** A failure that may pass by itself, such as a lost connection or a deadlock. */
  public static CulvertException retryable(
      ErrorCode code, String message, String hint, @Nullable Throwable cause) {
    return new CulvertException(new Failure(code, message, hint), true, cause);
  }

  public static CulvertException invalidDefinition(String message, String hint) {
    return new CulvertException(ErrorCode.INVALID_DEFINITION, message, hint);
  }

  public Failure failure() {
    return failure;
  }

  public ErrorCode code() {
    return failure.code();
  }

  public boolean isRetryable() {
    return retryable;
  }
}
