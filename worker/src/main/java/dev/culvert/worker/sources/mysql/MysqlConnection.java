package dev.culvert.worker.sources.mysql;

import com.mysql.cj.NativeSession;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.worker.sources.dialect.LoginContext;
import dev.culvert.worker.sources.dialect.SourceClock;
import dev.culvert.worker.sources.dialect.SourceConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One read-only transaction. Each query starts with a comment that names the build, which is what
 * an administrator sees in the process list and how the query is found to be stopped.
 */
final class MysqlConnection implements SourceConnection {
  private static final int UNKNOWN_THREAD = 1094;

  private final JdbcConnection jdbc;
  private final LoginContext login;
  private final String tag;
  private final Set<BuildWarning> warnings = new LinkedHashSet<>();
  private final Map<String, String> queryOfDigest = new HashMap<>();
  private @Nullable SessionSettings settings;

  MysqlConnection(JdbcConnection jdbc, LoginContext login) {
    this.jdbc = jdbc;
    this.login = login;
    this.tag = "/* " + login.options().applicationName() + " */ ";
  }

  @Override
  public JdbcConnection jdbc() {
    return jdbc;
  }

  @Override
  public void begin() throws SQLException {
    // The driver refuses rows beyond the server's max_allowed_packet, which bounds only requests.
    jdbc.getPropertySet().getIntegerProperty(PropertyKey.maxAllowedPacket).setValue(1 << 30);
    RowSizeGuard.install(((NativeSession) jdbc.getSession()).getProtocol(), login);
    try (Statement statement = jdbc.createStatement()) {
      settings = SessionSettings.apply(statement, login.options());
      // SERIALIZABLE would lock what is read, and a weaker level need not be one snapshot.
      statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      statement.execute("START TRANSACTION READ ONLY");
    }
    // The server does not notice that a worker has died until it has a row to send.
    stopQueries(jdbc);
  }

  @Override
  public Prepared prepare(String sql) throws SQLException {
    warnings.addAll(settings().warnings(sql));
    return MysqlQuery.describe(this, sql);
  }

  PreparedStatement tagged(String sql) throws SQLException {
    return jdbc.serverPrepareStatement(tag + sql);
  }

  SessionSettings settings() {
    return Objects.requireNonNull(settings);
  }

  /** The casts that a digest adds are not the user's, so its warnings are judged by the query. */
  void addDigest(String digest, String query) {
    queryOfDigest.put(digest, query);
  }

  /** Call it once the statement's last row has arrived. */
  void checkWarnings(String sql) throws SQLException {
    warnings.addAll(ServerWarnings.check(jdbc, queryOfDigest.getOrDefault(sql, sql)));
  }

  @Override
  public List<BuildWarning> warnings() {
    return List.copyOf(warnings);
  }

  @Override
  public SourceClock clock() throws SQLException {
    try (Statement statement = jdbc.createStatement();
        ResultSet row = statement.executeQuery("SELECT utc_timestamp(6), now(6)")) {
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
