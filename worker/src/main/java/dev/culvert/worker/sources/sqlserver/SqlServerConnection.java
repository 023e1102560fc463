package dev.culvert.worker.sources.sqlserver;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.Check;
import dev.culvert.worker.sources.JdbcRows;
import dev.culvert.worker.sources.SessionOptions;
import dev.culvert.worker.sources.SourceClock;
import dev.culvert.worker.sources.SourceColumn;
import dev.culvert.worker.sources.SourceConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** One session with SQL Server, in a transaction that is never committed. */
final class SqlServerConnection implements SourceConnection {
  private static final String STANDING =
      """
      SELECT SYSDATETIMEOFFSET(), CAST(MIN_ACTIVE_ROWVERSION() AS bigint),
             snapshot_isolation_state, is_read_committed_snapshot_on
      FROM sys.databases WHERE name = DB_NAME()
      """;
  private static final String BEGIN =
      """
      SET LOCK_TIMEOUT %s;
      SET DEADLOCK_PRIORITY LOW;
      SET TEXTSIZE %s;
      SET TRANSACTION ISOLATION LEVEL %s;
      BEGIN TRANSACTION
      """;

  private final Connection jdbc;
  private final SessionOptions options;
  private final Statement statement;

  private record Standing(SourceClock clock, boolean snapshot, boolean readCommittedSnapshot) {}

  SqlServerConnection(Connection jdbc, SessionOptions options) throws SQLException {
    this.jdbc = jdbc;
    this.options = options;
    this.statement = jdbc.createStatement();
    // SQL Server has no statement timeout of its own. It does stop when its client has gone.
    statement.setQueryTimeout(asInt(options.timeout().plusMillis(999).toSeconds()));
  }

  @Override
  public Connection jdbc() {
    return jdbc;
  }

  @Override
  public void begin() throws SQLException {
    // The server cuts a longer value, which keeps it out of memory. Even as UTF-16, what is left
    // is past the limit, so it fails the read and is never stored.
    int textSize = asInt(2L * options.maxValueBytes() + 4);
    String isolation = standing().snapshot() ? "SNAPSHOT" : "READ COMMITTED";
    statement.execute(BEGIN.formatted(options.lockTimeout().toMillis(), textSize, isolation));
  }

  @Override
  public SourceClock clock() throws SQLException {
    return standing().clock();
  }

  /** With FMTONLY the server sends the very metadata that it will send with the rows. */
  @Override
  public Prepared prepare(String sql) throws SQLException {
    statement.execute("SET FMTONLY ON");
    List<SqlServerColumn> columns = SqlServerColumn.of(statement.executeQuery(sql).getMetaData());
    requireNoMoreResults();
    statement.execute("SET FMTONLY OFF");
    return new Described(sql, columns);
  }

  @Override
  public List<Check> advice() throws SQLException {
    Standing standing = standing();
    if (standing.snapshot()) {
      return List.of(Check.passed("isolation", "Reads use SNAPSHOT isolation and block no writer"));
    }
    if (standing.readCommittedSnapshot()) {
      return List.of(
          Check.passed(
              "isolation",
              "SNAPSHOT isolation is off, but under READ_COMMITTED_SNAPSHOT reads block no writer"));
    }
    return List.of(
        Check.warning(
            "isolation",
            "SNAPSHOT isolation is off, so a read takes brief shared locks, and can miss or repeat"
                + " a row that moves meanwhile",
            "Ask its administrator to run ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON."));
  }

  /** Sends an attention on the session's own socket. */
  @Override
  public void cancel() throws SQLException {
    statement.cancel();
  }

  @Override
  public void rollback() throws SQLException {
    statement.execute("SET FMTONLY OFF; IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION");
  }

  /** A SELECT in parentheses can follow another without a word between them. */
  private void requireNoMoreResults() throws SQLException {
    if (statement.getMoreResults()) {
      throw new CulvertException(
          ErrorCode.QUERY_NOT_READ_ONLY,
          "The query is not one read-only SELECT: SQL Server finds a second statement in it",
          "Keep one SELECT, and remove the rest.");
    }
  }

  private Standing standing() throws SQLException {
    try (ResultSet row = statement.executeQuery(STANDING)) {
      row.next();
      OffsetDateTime now = row.getObject(1, OffsetDateTime.class);
      SourceClock clock =
          new SourceClock(now.toInstant(), now.toLocalDateTime(), OptionalLong.of(row.getLong(2)));
      return new Standing(clock, row.getInt(3) == 1, row.getBoolean(4));
    }
  }

  private static int asInt(long value) {
    return (int) Math.min(value, Integer.MAX_VALUE);
  }

  private final class Described implements Prepared {
    private final String sql;
    private final List<SqlServerColumn> columns;

    Described(String sql, List<SqlServerColumn> columns) {
      this.sql = sql;
      this.columns = columns;
    }

    @Override
    public List<SourceColumn> columns() {
      return columns.stream().map(SqlServerColumn::describe).toList();
    }

    @Override
    public Rows execute(BitSet asText) throws SQLException {
      // An earlier statement may have taken the snapshot. One that is older than the clock would
      // lack rows that committed in between, and the watermark could pass them.
      statement.execute("ROLLBACK TRANSACTION; BEGIN TRANSACTION");
      ResultSet result = statement.executeQuery(sql);
      if (!SqlServerColumn.of(result.getMetaData()).equals(columns)) {
        throw CulvertException.retryable(
            ErrorCode.SOURCE_QUERY_FAILED,
            "The query's columns changed in the source just as it started",
            "Run it again.",
            null);
      }
      Rows rows =
          new JdbcRows(
              result,
              IntStream.range(0, columns.size())
                  .mapToObj(i -> columns.get(i).reader(asText.get(i)))
                  .toList());
      return row -> {
        if (rows.next(row)) {
          return true;
        }
        // This also raises an error that the server sent after the last row.
        requireNoMoreResults();
        return false;
      };
    }
  }
}
