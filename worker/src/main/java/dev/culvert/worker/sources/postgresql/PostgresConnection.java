package dev.culvert.worker.sources.postgresql;

import dev.culvert.worker.sources.Check;
import dev.culvert.worker.sources.Login;
import dev.culvert.worker.sources.SourceClock;
import dev.culvert.worker.sources.SourceConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.OptionalLong;
import org.postgresql.PGConnection;

/** One transaction. Every setting is local to it, so a pooler's next client finds none. */
final class PostgresConnection implements SourceConnection {
  /**
   * How the query is read, and how values are written, must not vary with the server's defaults.
   */
  private static final String BEGIN =
      """
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY;
      SET LOCAL standard_conforming_strings = on;
      SET LOCAL IntervalStyle = postgres;
      SET LOCAL extra_float_digits = 3;
      SET LOCAL bytea_output = hex;
      SET LOCAL client_min_messages = error
      """;

  /**
   * A stricter limit of the administrator's stands. The join leaves out what a version lacks, and
   * only on Linux can every version that has the setting watch for a client that has died.
   */
  private static final String SET_LIMITS =
      """
      SELECT set_config(name, least(nullif(setting::bigint, 0), millis)::text, true)
      FROM pg_catalog.pg_settings
      JOIN (VALUES ('statement_timeout', ?), ('idle_in_transaction_session_timeout', ?),
                   ('lock_timeout', ?), ('client_connection_check_interval', 1000))
        AS wanted(name, millis) USING (name)
      WHERE name <> 'client_connection_check_interval' OR version() ~* 'linux'
      """;

  private final Connection jdbc;
  private final BackendMessages messages;
  private final Login login;

  PostgresConnection(Connection jdbc, BackendMessages messages, Login login) {
    this.messages = messages;
    this.jdbc = jdbc;
    this.login = login;
  }

  @Override
  public Connection jdbc() {
    return jdbc;
  }

  @Override
  public void begin() throws SQLException {
    jdbc.setAutoCommit(false);
    try (Statement statement = jdbc.createStatement()) {
      statement.execute(BEGIN);
    }
    try (PreparedStatement limits = jdbc.prepareStatement(SET_LIMITS)) {
      long timeout = Math.min(login.options().timeout().toMillis(), Integer.MAX_VALUE);
      limits.setLong(1, timeout);
      limits.setLong(2, timeout);
      limits.setLong(3, login.options().lockTimeout().toMillis());
      limits.execute();
    }
    String schemas = login.url().properties().get(PostgresDialect.CURRENT_SCHEMA);
    if (schemas != null) {
      try (PreparedStatement path =
          jdbc.prepareStatement("SELECT set_config('search_path', ?, true)")) {
        path.setString(1, schemas);
        path.execute();
      }
    }
  }

  @Override
  public Prepared prepare(String sql) throws SQLException {
    return new PostgresQuery(jdbc, messages, login, sql, PostgresColumns.describe(jdbc, sql));
  }

  @Override
  public SourceClock clock() throws SQLException {
    try (Statement statement = jdbc.createStatement();
        ResultSet row =
            statement.executeQuery("SELECT t, t::timestamp FROM clock_timestamp() AS t")) {
      row.next();
      return new SourceClock(
          row.getObject(1, OffsetDateTime.class).toInstant(),
          row.getObject(2, LocalDateTime.class),
          OptionalLong.empty());
    }
  }

  @Override
  public List<Check> advice() throws SQLException {
    try (Statement statement = jdbc.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT current_setting('hot_standby_feedback')::bool WHERE pg_is_in_recovery()")) {
      if (!row.next()) {
        return List.of();
      }
      return List.of(
          row.getBoolean(1)
              ? Check.passed("standby", "a hot standby, with hot_standby_feedback on")
              : Check.warning(
                  "standby",
                  "a hot standby that may cancel long reads to keep up",
                  "Turn on hot_standby_feedback there."));
    }
  }

  @Override
  public void cancel() throws SQLException {
    // A driver that has lost its socket refuses, and the server's own check ends the query.
    if (!jdbc.isClosed()) {
      jdbc.unwrap(PGConnection.class).cancelQuery();
    }
  }
}
