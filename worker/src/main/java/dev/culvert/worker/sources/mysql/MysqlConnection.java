package dev.culvert.worker.sources.mysql;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.NativeSession;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import dev.culvert.worker.sources.Login;
import dev.culvert.worker.sources.SourceClock;
import dev.culvert.worker.sources.SourceConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * One read-only transaction. Each query starts with a comment that names the build, which is what
 * an administrator sees in the process list and how the query is found to be stopped.
 */
final class MysqlConnection implements SourceConnection {
  /** These change how the checked statement is read, or pad CHAR. */
  private static final Set<String> UNWANTED_MODES =
      Set.of("NO_BACKSLASH_ESCAPES", "ORACLE", "MSSQL", "PAD_CHAR_TO_FULL_LENGTH");

  /**
   * In any zone but UTC, two TIMESTAMPs can look the same. A server's own sql_select_limit and
   * group_concat_max_len would cut a result short in silence.
   */
  private static final String SETTINGS =
      """
      SET SESSION sql_mode = '%1$s', time_zone = '+00:00',
        sql_select_limit = 18446744073709551615, group_concat_max_len = %2$s,
        lock_wait_timeout = least(@@lock_wait_timeout, %3$s),
        innodb_lock_wait_timeout = least(@@innodb_lock_wait_timeout, %3$s),
        net_write_timeout = %4$s,
        %5$s = if(@@%5$s = 0, %6$s, least(@@%5$s, %6$s))
      """;

  private static final int UNKNOWN_THREAD = 1094;

  private final JdbcConnection jdbc;
  private final Login login;
  private final String tag;

  MysqlConnection(JdbcConnection jdbc, Login login) {
    this.jdbc = jdbc;
    this.login = login;
    this.tag = "/* " + login.options().applicationName() + " */ ";
  }

  @Override
  public Connection jdbc() {
    return jdbc;
  }

  @Override
  public void begin() throws SQLException {
    // The driver refuses rows beyond the server's max_allowed_packet, which bounds only requests.
    jdbc.getPropertySet().getIntegerProperty(PropertyKey.maxAllowedPacket).setValue(1 << 30);
    RowSizeGuard.install(((NativeSession) jdbc.getSession()).getProtocol(), login.options());
    try (Statement statement = jdbc.createStatement()) {
      ResultSet server = statement.executeQuery("SELECT @@sql_mode, version() LIMIT 1");
      server.next();
      statement.execute(settings(server.getString(1), server.getString(2).contains("MariaDB")));
      // SERIALIZABLE would lock what is read, and a weaker level need not be one snapshot.
      statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      statement.execute("START TRANSACTION READ ONLY");
    }
    // The server does not notice that a worker has died until it has a row to send.
    stopQueries(jdbc);
  }

  private String settings(String sqlMode, boolean mariaDb) {
    long millis = Math.min(login.options().timeout().toMillis(), Integer.MAX_VALUE);
    return SETTINGS.formatted(
        Arrays.stream(sqlMode.split(",", -1))
            .filter(mode -> mode.matches("\\w+") && !UNWANTED_MODES.contains(mode))
            .collect(joining(",")),
        login.options().maxValueBytes() + 1L,
        Math.max(1, login.options().lockTimeout().toSeconds()),
        Math.max(60, millis / 1000),
        mariaDb ? "max_statement_time" : "max_execution_time",
        mariaDb ? Double.toString(millis / 1000.0) : Long.toString(millis));
  }

  @Override
  public Prepared prepare(String sql) throws SQLException {
    return MysqlQuery.prepare(jdbc, tag + sql);
  }

  @Override
  public SourceClock clock() throws SQLException {
    try (Statement statement = jdbc.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT now(6), convert_tz(now(6), '+00:00', @@global.time_zone)")) {
      row.next();
      return new SourceClock(
          row.getObject(1, LocalDateTime.class).toInstant(ZoneOffset.UTC),
          row.getObject(2, LocalDateTime.class),
          OptionalLong.empty());
    }
  }

  @Override
  public void cancel() throws SQLException {
    try (Connection second = MysqlLogin.connect(login)) {
      stopQueries(second);
    }
  }

  /** By tag and not by thread, so that a second login that reaches another replica harms nobody. */
  private void stopQueries(Connection through) throws SQLException {
    List<Long> threads = new ArrayList<>();
    try (PreparedStatement find =
        through.prepareStatement(
            "SELECT id FROM information_schema.processlist WHERE locate(?, info) = 1 LIMIT 100")) {
      find.setString(1, tag);
      ResultSet rows = find.executeQuery();
      while (rows.next()) {
        threads.add(rows.getLong(1));
      }
    }
    for (long thread : threads) {
      try (Statement kill = through.createStatement()) {
        kill.execute("KILL CONNECTION " + thread);
      } catch (SQLException e) {
        if (e.getErrorCode() != UNKNOWN_THREAD) {
          throw e;
        }
      }
    }
  }

  @Override
  public void rollback() throws SQLException {
    try (Statement statement = jdbc.createStatement()) {
      statement.execute("ROLLBACK");
    }
  }
}
