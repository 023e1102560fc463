package dev.culvert.store.database;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Faults;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/**
 * A pooler in transaction mode lends one session to many connections. A session's locks then keep
 * nobody out, and a live process's long transaction looks {@linkplain DatabaseSessions silent}.
 */
final class Pooler {
  /** Other clients' traffic can hide the lending in one round. */
  private static final int ROUNDS = 3;

  private Pooler() {}

  /** Two connections must each keep a session of their own, in whichever order they ask. */
  static void refuseSharedSessions(DataSource database) {
    try (Connection one = database.getConnection();
        Connection other = database.getConnection()) {
      int first = session(one);
      int second = session(other);
      for (int round = 0; round < ROUNDS; round++) {
        if (first == second || session(other) != second || session(one) != first) {
          throw new CulvertException(
              ErrorCode.INVALID_ARGUMENT,
              "the platform's database is behind a pooler that shares sessions among its clients",
              "Connect to PostgreSQL directly, or set PgBouncer's pool_mode to session.");
        }
      }
    } catch (SQLException e) {
      throw Faults.explain(e);
    }
  }

  private static int session(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
      row.next();
      return row.getInt(1);
    }
  }
}
