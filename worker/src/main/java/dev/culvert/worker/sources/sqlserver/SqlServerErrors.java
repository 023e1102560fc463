package dev.culvert.worker.sources.sqlserver;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.microsoft.sqlserver.jdbc.SQLServerResource;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.Login;
import dev.culvert.worker.sources.Trouble;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ResourceBundle;
import javax.net.ssl.SSLException;

/** Sorts the server's error numbers and the driver's own failures. */
final class SqlServerErrors {
  private static final String UPDATE_TLS =
      "Culvert needs TLS 1.2, even with tls off, since SQL Server always encrypts the login."
          + " Install SQL Server's TLS 1.2 update and enable TLS 1.2 in Windows.";

  private SqlServerErrors() {}

  static Trouble classify(SQLException error) {
    return switch (error.getErrorCode()) {
      // Refused, from an untrusted domain, disabled, locked out, expired, and to be changed.
      case 18456, 18452, 18470, 18486, 18487, 18488 -> Trouble.LOGIN_REFUSED;
      case 4060, 4064 -> Trouble.UNKNOWN_DATABASE;
      // Recovering, shutting down, paused, full, upgrading, and in single-user mode.
      case 922, 6005, 17142, 17809, 18401, 18461 -> Trouble.NOT_ACCEPTING;
      // Azure SQL: at a resource limit, failing over, busy, and unavailable.
      case 10928, 10929, 40197, 40501, 40613 -> Trouble.NOT_ACCEPTING;
      case 229, 230, 262, 297, 300, 916 -> Trouble.PERMISSION_DENIED;
      case 1205 -> Trouble.DEADLOCK;
      case 1222 -> Trouble.LOCK_TIMEOUT;
      case 3906 -> Trouble.WRITE_REFUSED;
      // The session was killed.
      case 596 -> Trouble.CONNECTION_LOST;
      case 0 -> classifyDriverFailure(error);
      default -> Trouble.QUERY_FAILED;
    };
  }

  static String message(SQLException error) {
    if (requiresTls(error)) {
      return "the server forces encryption";
    }
    String text = String.valueOf(error.getMessage()).replaceFirst("\\s*ClientConnectionId:.*", "");
    return error.getErrorCode() == 0 ? text : text + " (error " + error.getErrorCode() + ")";
  }

  /** Throws for the failures of a login that only SQL Server has. */
  static void explainLogin(SQLException error, Login login) {
    String source = "Source " + login.source() + " (" + login.url().address() + ") ";
    Throwable root = Throwables.getRootCause(error);
    if (root instanceof SSLException
        && String.valueOf(root.getMessage()).matches(".*protocol version TLS1[01].*")) {
      String version = root.toString().contains("version TLS10") ? "1.0" : "1.1";
      throw new CulvertException(
          ErrorCode.SOURCE_TLS_FAILED, source + "offers only TLS " + version, UPDATE_TLS, error);
    }
    if (driverSays(error, "R_sslFailed")
        && (driverSays(error, "R_noServerResponse")
            || driverSays(error, "R_truncatedServerResponse"))) {
      throw CulvertException.retryable(
          ErrorCode.SOURCE_TLS_FAILED,
          source
              + "hung up during the TLS handshake, as one does that has only TLS 1.0 or only old ciphers",
          UPDATE_TLS,
          error);
    }
    if (driverSays(error, "R_multipleRedirections")
        || (driverSays(error, "R_tcpipConnectionFailed")
            && driverSays(error, "R_redirectedFrom"))) {
      throw new CulvertException(
          ErrorCode.TARGET_NOT_ALLOWED,
          source + "sends its clients on to another server, which the egress policy does not name",
          "Name the readable replica itself in the url and the policy. For Azure SQL, set the"
              + " server's connection policy to Proxy.",
          error);
    }
  }

  private static Trouble classifyDriverFailure(SQLException error) {
    if (error instanceof SQLTimeoutException) {
      return Trouble.STATEMENT_TIMEOUT;
    }
    if (requiresTls(error)) {
      return Trouble.TLS_REQUIRED;
    }
    if (driverSays(error, "R_sslRequiredNoServerSupport")) {
      return Trouble.TLS_NOT_OFFERED;
    }
    boolean ofConnection = String.valueOf(error.getSQLState()).startsWith("08");
    return ofConnection ? Trouble.CONNECTION_LOST : Trouble.QUERY_FAILED;
  }

  private static boolean requiresTls(SQLException error) {
    return Throwables.getRootCause(error) instanceof LinkTrustManager.TlsRequired;
  }

  /** The driver tells its own failures apart only in words, and those in the worker's language. */
  private static boolean driverSays(SQLException error, String key) {
    String template = ResourceBundle.getBundle(SQLServerResource.class.getName()).getString(key);
    String message = String.valueOf(error.getMessage());
    return Splitter.onPattern("\\{\\d}|'").splitToStream(template).allMatch(message::contains);
  }
}
