package dev.culvert.worker.sources.mysql;

import static java.util.stream.Collectors.joining;

import dev.culvert.worker.sources.SessionOptions;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Keeps a server's own defaults from changing a result, and bounds how long a query may take. */
final class SessionSettings {
  /** These change how the checked statement is read, or pad CHAR. */
  private static final Set<String> UNWANTED_MODES =
      Set.of("NO_BACKSLASH_ESCAPES", "ORACLE", "MSSQL", "PAD_CHAR_TO_FULL_LENGTH");

  /**
   * In any zone but UTC, two TIMESTAMPs can look the same. The two limits would cut a result short
   * in silence, and the timeout would hang up on a worker that is busy writing.
   */
  private static final String FIXED =
      """
      SET SESSION time_zone = '+00:00', sql_select_limit = 18446744073709551615,
        group_concat_max_len = %s, net_write_timeout = %s
      """;

  private SessionSettings() {}

  static void apply(Statement statement, SessionOptions options) throws SQLException {
    long millis = Math.min(options.timeout().toMillis(), Integer.MAX_VALUE);
    statement.execute(FIXED.formatted(options.maxValueBytes() + 1L, Math.max(60, millis / 1000)));
    BigDecimal lockSeconds = BigDecimal.valueOf(Math.max(1, options.lockTimeout().toSeconds()));
    // MariaDB has the one statement timeout and MySQL the other.
    Map<String, BigDecimal> timeouts =
        Map.of(
            "lock_wait_timeout",
            lockSeconds,
            "innodb_lock_wait_timeout",
            lockSeconds,
            "max_statement_time",
            BigDecimal.valueOf(millis, 3),
            "max_execution_time",
            BigDecimal.valueOf(millis));
    StringJoiner changes = new StringJoiner(", ", "SET SESSION ", "");
    try (ResultSet present =
        statement.executeQuery(
            "SHOW SESSION VARIABLES WHERE variable_name IN ('sql_mode', '%s')"
                .formatted(String.join("', '", timeouts.keySet())))) {
      while (present.next()) {
        String name = present.getString(1);
        BigDecimal wanted = timeouts.get(name);
        changes.add(
            wanted == null
                ? "sql_mode = '" + wantedModes(present.getString(2)) + "'"
                : name + " = " + stricter(present.getBigDecimal(2), wanted).toPlainString());
      }
    }
    statement.execute(changes.toString());
  }

  /** An administrator's lower timeout stands. Zero is none. */
  private static BigDecimal stricter(BigDecimal present, BigDecimal wanted) {
    return present.signum() == 0 ? wanted : present.min(wanted);
  }

  private static String wantedModes(String sqlMode) {
    return Arrays.stream(sqlMode.split(",", -1))
        .filter(mode -> mode.matches("\\w+") && !UNWANTED_MODES.contains(mode))
        .collect(joining(","));
  }
}
