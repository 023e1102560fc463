package dev.culvert.store.errors;

import com.google.common.base.Throwables;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;

/** Gives any exception the form in which users see it. */
public final class Faults {
  /** Connection lost, transaction rolled back, out of resources, shutting down, left idle. */
  private static final String PASSING_STATES = "(08|40|53|57P|25P03).*";

  private Faults() {}

  /** The {@link CulvertException} in the chain of causes, or else one that describes the fault. */
  public static CulvertException explain(Throwable thrown) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof CulvertException known) {
        return known;
      }
      if (String.valueOf(cause.getMessage()).contains("No space left on device")) {
        return new CulvertException(
            ErrorCode.UNAVAILABLE,
            "the platform's disk is full",
            "Free space in the data directory, then try again.",
            thrown);
      }
      if (cause instanceof SQLException sql && mayPass(sql)) {
        return CulvertException.retryable(
            ErrorCode.UNAVAILABLE,
            "the platform's database is not available",
            "Try again. If it lasts, see the log of culvert serve.",
            thrown);
      }
    }
    return new CulvertException(
        ErrorCode.INTERNAL,
        "Culvert failed unexpectedly (" + thrown.getClass().getSimpleName() + ")",
        "The log of culvert serve has the detail. Please report it.",
        thrown);
  }

  /** The pool gives no state when a connection is used again after it broke, as in a clean-up. */
  private static boolean mayPass(SQLException failure) {
    return failure instanceof SQLTransientConnectionException
        || String.valueOf(failure.getSQLState()).matches(PASSING_STATES)
        || "Connection is closed".equals(failure.getMessage());
  }
}
