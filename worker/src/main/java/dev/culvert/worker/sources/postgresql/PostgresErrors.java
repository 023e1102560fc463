package dev.culvert.worker.sources.postgresql;

import dev.culvert.worker.sources.dialect.ErrorCategory;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts PostgreSQL's errors by their state, since their words follow {@code lc_messages}. */
final class PostgresErrors {
  /** A state of our own, from a class that the standard leaves to implementations. */
  static final String TLS_REQUIRED = "ZC001";

  /** That of transaction_timeout, which we give to a statement_timeout too. */
  static final String TIMED_OUT = "25P04";

  static final String CANCELLED = "57014";
  static final String UNMAPPED = "22P05";

  private PostgresErrors() {}

  static ErrorCategory classify(SQLException error) {
    if (error.getCause() instanceof PostgresWire.NoTlsException) {
      return ErrorCategory.TLS_NOT_OFFERED;
    }
    return switch (String.valueOf(error.getSQLState())) {
      case TLS_REQUIRED -> ErrorCategory.TLS_REQUIRED;
      case "28000", "28P01" -> ErrorCategory.LOGIN_REFUSED;
      case "3D000" -> ErrorCategory.UNKNOWN_DATABASE;
      case "53300", "57P03" -> ErrorCategory.NOT_ACCEPTING;
      case "25006" -> ErrorCategory.WRITE_REFUSED;
      case "42501" -> ErrorCategory.PERMISSION_DENIED;
      case "55P03" -> ErrorCategory.LOCK_TIMEOUT;
      case "40P01" ->
          isRaisedIn("DeadLockReport", error)
              ? ErrorCategory.DEADLOCK
              : ErrorCategory.STANDBY_CONFLICT;
      // A database with ALLOW_CONNECTIONS false.
      case "55000" ->
          isRaisedIn("CheckMyDatabase", error)
              ? ErrorCategory.UNKNOWN_DATABASE
              : ErrorCategory.QUERY_FAILED;
      // Under READ COMMITTED nothing but a standby's recovery fails to serialize.
      case "40001" -> ErrorCategory.STANDBY_CONFLICT;
      case TIMED_OUT -> ErrorCategory.STATEMENT_TIMEOUT;
      case "22021", UNMAPPED -> ErrorCategory.BAD_ENCODING;
      case "57P01", "57P02", "25P03", "08003", "08006" -> ErrorCategory.CONNECTION_LOST;
      case "08004" -> ErrorCategory.LOGIN_REFUSED;
      case "08P01" -> fromPgBouncer(message(error));
      default -> ErrorCategory.QUERY_FAILED;
    };
  }

  /** Takes the name of a function in the server's source. */
  private static boolean isRaisedIn(String routine, SQLException error) {
    ServerErrorMessage server = fromServer(error);
    return server != null && routine.equals(server.getRoutine());
  }

  /** PgBouncer has one state for all its errors, and one language. */
  private static ErrorCategory fromPgBouncer(String message) {
    if (message.contains("SSL required")) {
      return ErrorCategory.TLS_REQUIRED;
    } else if (message.contains("authentication failed") || message.contains("no such user")) {
      return ErrorCategory.LOGIN_REFUSED;
    } else if (message.contains("no such database")) {
      return ErrorCategory.UNKNOWN_DATABASE;
    } else if (message.contains("no more connections")
        || message.contains("query_wait_timeout")
        || message.contains("server_login_retry")
        || message.contains("cannot connect to server")) {
      return ErrorCategory.NOT_ACCEPTING;
    }
    return message.contains("server conn crashed")
        ? ErrorCategory.CONNECTION_LOST
        : ErrorCategory.QUERY_FAILED;
  }

  /**
   * Whether pg_hba.conf has no line for this host, user and encryption. Every language names it.
   */
  static boolean isHostRefused(SQLException error) {
    return "28000".equals(error.getSQLState()) && message(error).contains("pg_hba.conf");
  }

  /** Without the position, which counts in the statement that wraps the user's. */
  static String message(SQLException error) {
    ServerErrorMessage server = fromServer(error);
    if (server == null) {
      return String.valueOf(error.getMessage());
    }
    boolean conflict = String.valueOf(server.getSQLState()).startsWith("40");
    return server.getMessage() + aside(conflict ? server.getDetail() : server.getHint());
  }

  static @Nullable ServerErrorMessage fromServer(SQLException error) {
    return error instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
  }

  private static String aside(@Nullable String text) {
    return text == null ? "" : " (" + text + ")";
  }
}
