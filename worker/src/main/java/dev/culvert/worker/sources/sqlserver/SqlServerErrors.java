package dev.culvert.worker.sources.sqlserver;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.microsoft.sqlserver.jdbc.SQLServerResource;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.dialect.ErrorCategory;
import dev.culvert.worker.sources.dialect.LoginContext;
import java.security.cert.CertPathValidatorException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ResourceBundle;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.TlsFatalAlert;
import org.jspecify.annotations.Nullable;

/** Sorts the server's error numbers and the driver's own failures. */
final class SqlServerErrors {
  private static final String UPDATE_TLS =
      "Culvert needs TLS 1.2 under every tls setting, since SQL Server always encrypts the login."
          + " Install SQL Server's TLS 1.2 update and enable TLS 1.2 in Windows.";
  private static final String TRY_LEGACY =
      "SQL Server 2016 and older make themselves a SHA-1 certificate, which Java refuses. Set tls to"
          + " legacy, or give the server a SHA-256 certificate in SQL Server Configuration Manager.";

  private SqlServerErrors() {}

  static ErrorCategory classify(SQLException error) {
    return switch (error.getErrorCode()) {
      // Refused, from an untrusted domain, disabled, locked out, expired, and to be changed.
      case 18456, 18452, 18470, 18486, 18487, 18488 -> ErrorCategory.LOGIN_REFUSED;
      case 4060, 4064 -> ErrorCategory.UNKNOWN_DATABASE;
      // Recovering, restoring, offline, shutting down, paused, full, upgrading, single-user.
      case 922, 927, 942, 6005, 17142, 17809, 18401, 18461 -> ErrorCategory.NOT_ACCEPTING;
      // A replica that changes its role, or waits for its primary.
      case 983, 4221 -> ErrorCategory.NOT_ACCEPTING;
      // Azure SQL: failing over or unavailable; at a limit or busy; paused or warming up.
      case 40020, 40143, 40166, 40197, 40540, 40613 -> ErrorCategory.NOT_ACCEPTING;
      case 10928, 10929, 40501, 49918, 49919, 49920 -> ErrorCategory.NOT_ACCEPTING;
      case 42108, 42109 -> ErrorCategory.NOT_ACCEPTING;
      // A gateway or a linked server lost its own connection.
      case 64, 233, 10053, 10054 -> ErrorCategory.NOT_ACCEPTING;
      case 229, 230, 262, 297, 300, 916 -> ErrorCategory.PERMISSION_DENIED;
      case 1205 -> ErrorCategory.DEADLOCK;
      case 1222 -> ErrorCategory.LOCK_TIMEOUT;
      case 3906 -> ErrorCategory.WRITE_REFUSED;
      // The session was killed.
      case 596 -> ErrorCategory.CONNECTION_LOST;
      case 0 -> classifyDriverFailure(error);
      default -> ErrorCategory.QUERY_FAILED;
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
  static void explainLogin(SQLException error, LoginContext login) {
    String source = "Source " + login.source() + " (" + login.url().address() + ") ";
    explainTls(error, source);
    String remedy = azureRemedy(error.getErrorCode());
    if (remedy != null) {
      throw new CulvertException(
          ErrorCode.SOURCE_UNREACHABLE,
          source + "did not admit the connection: " + message(error),
          remedy,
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

  /** Azure's gateway turns these away before any password is checked. */
  private static @Nullable String azureRemedy(int code) {
    return switch (code) {
      case 40531, 40532 ->
          "Write the username as USER@SERVER, with the Azure SQL server's name. If it is that"
              + " already, check the server's network rules.";
      case 40615, 40914, 47073 ->
          "In the Azure SQL server's firewall or network rules, allow the address of the agent or,"
              + " under a direct policy, of the worker.";
      default -> null;
    };
  }

  private static void explainTls(SQLException error, String source) {
    Throwable root = Throwables.getRootCause(error);
    // Java's alert has no code that can be asked for, but its text has the version's constant.
    if ((root instanceof SSLException && root.toString().matches(".*\\bTLS1[01]\\b.*"))
        || (root instanceof TlsFatalAlert alert
            && alert.getAlertDescription() == AlertDescription.protocol_version)) {
      throw new CulvertException(
          ErrorCode.SOURCE_TLS_FAILED, source + "offers only TLS 1.0 or 1.1", UPDATE_TLS, error);
    }
    if (Throwables.getCausalChain(error).stream()
        .anyMatch(LegacyTls.HandshakeFailed.class::isInstance)) {
      throw CulvertException.retryable(
          ErrorCode.SOURCE_TLS_FAILED,
          source + "agreed on no TLS session, even with old algorithms: " + root,
          UPDATE_TLS,
          error);
    }
    if (driverSays(error, "R_sslFailed")
        && (driverSays(error, "R_noServerResponse")
            || driverSays(error, "R_truncatedServerResponse"))) {
      throw CulvertException.retryable(
          ErrorCode.SOURCE_TLS_FAILED,
          source + "hung up during the TLS handshake",
          TRY_LEGACY,
          error);
    }
    if (root instanceof SSLHandshakeException || root instanceof CertPathValidatorException) {
      throw new CulvertException(
          ErrorCode.SOURCE_TLS_FAILED,
          source + "agreed on no TLS session: " + root.getMessage(),
          TRY_LEGACY,
          error);
    }
  }

  private static ErrorCategory classifyDriverFailure(SQLException error) {
    if (error instanceof SQLTimeoutException) {
      return ErrorCategory.STATEMENT_TIMEOUT;
    }
    if (requiresTls(error)) {
      return ErrorCategory.TLS_REQUIRED;
    }
    if (driverSays(error, "R_sslRequiredNoServerSupport")
        || Throwables.getRootCause(error) instanceof LegacyTls.NotOffered) {
      return ErrorCategory.TLS_NOT_OFFERED;
    }
    boolean ofConnection = String.valueOf(error.getSQLState()).startsWith("08");
    return ofConnection ? ErrorCategory.CONNECTION_LOST : ErrorCategory.QUERY_FAILED;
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
