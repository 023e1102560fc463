package dev.culvert.store.database;

import com.google.common.primitives.Ints;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens this process's sessions with the database, and sees that nobody waits for ever on a process
 * that is paused or a link that is dead. TCP would not tell for hours, if at all, and no time limit
 * on a statement or a transaction fits them all.
 *
 * <p>The sessions of a process share a name, and one of them {@linkplain #beat beats}. When all of
 * a name are silent, any other process ends them, which frees their locks. A process that loses the
 * session that beats drops all its others, which frees its threads, and goes on under a new name.
 * That session is always the oldest, so whatever kills the connections of some moment kills it too.
 */
final class DatabaseSessions extends PGSimpleDataSource {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseSessions.class);
  private static final String NAME = "culvert process ";

  private static final String END_THE_SILENT =
      """
      SELECT application_name, count(*) FILTER (WHERE pg_terminate_backend(pid))
      FROM (SELECT pid, application_name,
                   max(state_change) OVER (PARTITION BY application_name) AS heard
            FROM pg_stat_activity
            WHERE datname = current_database() AND usename = session_user
              AND starts_with(application_name, ?)
              AND application_name <> current_setting('application_name')) others
      WHERE heard < statement_timestamp() - make_interval(secs => ?)
      GROUP BY application_name
      """;

  /** Closing a TLS socket waits for a write that is stuck on it. */
  private static final Executor APART =
      closing -> {
        Thread thread = new Thread(closing, "drop-session");
        thread.setDaemon(true);
        thread.start();
      };

  private final Duration silence;
  private final transient Set<Connection> open = new HashSet<>();
  private transient @Nullable Connection beating;

  // Only the thread that beats uses it.
  private boolean refused;

  DatabaseSessions(String url, Duration silence) {
    this.silence = silence;
    setUrl(url);
    setTcpKeepAlive(true);
    setLogServerErrorDetail(false);
    rename();
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection elder = beating();
    return adopt(super.getConnection(), elder);
  }

  /** The session that beats, which fails, and does not hang, when the database does not answer. */
  synchronized Connection beating() throws SQLException {
    if (beating == null) {
      Connection connection = super.getConnection();
      connection.setNetworkTimeout(APART, Ints.saturatedCast(silence.toMillis()));
      open.add(connection);
      beating = connection;
    }
    return beating;
  }

  /** Shows that this process lives, and ends the sessions of those that have stopped showing it. */
  void beat(Connection connection) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(END_THE_SILENT)) {
      statement.setString(1, NAME);
      statement.setLong(2, silence.toSeconds());
      try (ResultSet ended = statement.executeQuery()) {
        while (ended.next()) {
          LOG.warn(
              "ended {} database sessions of \"{}\", which was silent for {} seconds",
              ended.getLong(2),
              ended.getString(1),
              silence.toSeconds());
        }
      }
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      // A refusal is an answer too, as where the right to end sessions has been revoked.
      if (!refused) {
        refused = true;
        LOG.warn("cannot end the database sessions of silent processes: {}", e.getMessage());
      }
    }
  }

  /** Fails whatever waits for the database's reply. Returns whether any session was open. */
  synchronized boolean dropAll() {
    boolean any = beating != null;
    beating = null;
    rename();
    for (Connection connection : open) {
      try {
        connection.abort(APART);
      } catch (SQLException e) {
        LOG.debug("a session did not close", e);
      }
    }
    open.clear();
    return any;
  }

  private synchronized Connection adopt(Connection connection, Connection elder)
      throws SQLException {
    if (!elder.equals(beating)) {
      connection.abort(APART);
      throw new SQLTransientConnectionException("the link was lost as the session began", "08006");
    }
    for (Iterator<Connection> each = open.iterator(); each.hasNext(); ) {
      if (each.next().isClosed()) {
        each.remove();
      }
    }
    open.add(connection);
    return connection;
  }

  private void rename() {
    setApplicationName(NAME + UUID.randomUUID().toString().substring(0, 13));
  }
}
