package dev.culvert.worker.sources.mysql;

import static dev.culvert.worker.sources.dialect.OverriddenSetting.warning;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.worker.sources.dialect.SessionOptions;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The session's variables as the server and its {@code init_connect} left them. A query runs under
 * them, but for those that would cut its result short or blind the read-only check.
 */
final class SessionSettings {
  /** Under these the server would not read the statement as the check did. */
  private static final Set<String> UNWANTED_MODES =
      Set.of("NO_BACKSLASH_ESCAPES", "ORACLE", "MSSQL");

  private static final String NO_LIMIT = "18446744073709551615";

  /** MariaDB's own group_concat_max_len, which a text rarely reaches. */
  private static final BigDecimal AMPLE_TEXT = BigDecimal.valueOf(1 << 20);

  private static final Pattern CONCATENATES = Pattern.compile("(?i)group_concat|json_\\w+agg");
  private static final Pattern COLLATION =
      Pattern.compile("(?i)(?:collate|collation_connection)\\W+(\\w+)");

  private static final String SHOW =
      """
      SHOW SESSION VARIABLES WHERE variable_name IN (
        'sql_mode', 'time_zone', 'system_time_zone', 'group_concat_max_len', 'init_connect',
        'collation_connection', 'lock_wait_timeout', 'innodb_lock_wait_timeout',
        'max_statement_time', 'max_execution_time')
      """;

  private final Map<String, String> found;

  SessionSettings(Map<String, String> found) {
    this.found = new HashMap<>(found);
  }

  /** Reads the variables, overrides those that it must, and bounds how long a query may take. */
  static SessionSettings apply(Statement statement, SessionOptions options) throws SQLException {
    SessionSettings settings = new SessionSettings(Map.of());
    // This limit would cut SHOW short too.
    settings.read(statement, "SELECT 'sql_select_limit', @@sql_select_limit LIMIT 1");
    statement.execute("SET SESSION sql_select_limit = " + NO_LIMIT);
    settings.read(statement, SHOW);
    statement.execute(settings.overrides(options));
    return settings;
  }

  private void read(Statement statement, String namesAndValues) throws SQLException {
    try (ResultSet rows = statement.executeQuery(namesAndValues)) {
      while (rows.next()) {
        found.put(rows.getString(1), rows.getString(2));
      }
    }
  }

  private String overrides(SessionOptions options) {
    long millis = Math.min(options.timeout().toMillis(), Integer.MAX_VALUE);
    StringJoiner changes = new StringJoiner(", ", "SET SESSION ", "");
    changes.add("sql_mode = '" + wantedModes() + "'");
    changes.add("group_concat_max_len = " + (options.maxValueBytes() + 1L));
    // No warning of an altered value may be crowded out.
    changes.add("sql_notes = 0, max_error_count = " + ServerWarnings.MAX_KEPT);
    // The server would hang up on a worker that is busy writing.
    changes.add("net_write_timeout = " + Math.max(60, millis / 1000));
    BigDecimal lockSeconds = BigDecimal.valueOf(Math.max(1, options.lockTimeout().toSeconds()));
    limit(changes, "lock_wait_timeout", lockSeconds);
    limit(changes, "innodb_lock_wait_timeout", lockSeconds);
    // MariaDB has the one statement timeout and MySQL the other.
    limit(changes, "max_statement_time", BigDecimal.valueOf(millis, 3));
    limit(changes, "max_execution_time", BigDecimal.valueOf(millis));
    return changes.toString();
  }

  /** An administrator's lower timeout stands. Zero is none. */
  private void limit(StringJoiner changes, String name, BigDecimal wanted) {
    if (found.containsKey(name)) {
      BigDecimal present = new BigDecimal(get(name));
      changes.add(
          name + " = " + (present.signum() == 0 ? wanted : present.min(wanted)).toPlainString());
    }
  }

  private String wantedModes() {
    return modes().stream()
        .filter(mode -> mode.matches("\\w+") && !UNWANTED_MODES.contains(mode))
        .collect(joining(","));
  }

  boolean isUtc() {
    String zone = get(get("time_zone").equals("SYSTEM") ? "system_time_zone" : "time_zone");
    return zone.equals("UTC") || zone.equals("+00:00");
  }

  boolean hasFixedOffset() {
    return isUtc() || get("time_zone").matches("[+-].*");
  }

  boolean isMariaDb() {
    return found.containsKey("max_statement_time");
  }

  boolean padsChar() {
    return modes().contains("PAD_CHAR_TO_FULL_LENGTH");
  }

  /** The overrides that can change this query's result. */
  List<BuildWarning> warnings(String sql) {
    List<BuildWarning> warnings = new ArrayList<>();
    if (modes().contains("ORACLE")) {
      warnings.add(
          warning(
              "sql_mode", "ORACLE", "||, concat and other functions treat null as MariaDB's do"));
    }
    if (modes().contains("NO_BACKSLASH_ESCAPES") && sql.contains("\\")) {
      warnings.add(
          warning("sql_mode", "NO_BACKSLASH_ESCAPES", "a backslash in a literal is an escape"));
    }
    String rows = get("sql_select_limit");
    if (!rows.equals(NO_LIMIT)) {
      warnings.add(warning("sql_select_limit", rows, "it gave every row"));
    }
    String length = get("group_concat_max_len");
    if (new BigDecimal(length).compareTo(AMPLE_TEXT) < 0 && CONCATENATES.matcher(sql).find()) {
      warnings.add(warning("group_concat_max_len", length, "a longer text arrived whole"));
    }
    // The driver resets the collation of a connection that is not in utf8mb4.
    Matcher wanted = COLLATION.matcher(get("init_connect"));
    String collation = get("collation_connection");
    if (wanted.find() && !rules(wanted.group(1)).equals(rules(collation))) {
      warnings.add(
          warning(
              "collation_connection",
              wanted.group(1),
              "literals compare as " + collation + "; the url's connectionCollation sets that"));
    }
    return warnings;
  }

  /** A collation's name without its character set. */
  private static String rules(String collation) {
    return collation.substring(collation.indexOf('_') + 1).toLowerCase(Locale.ROOT);
  }

  private List<String> modes() {
    return Splitter.on(',').splitToList(get("sql_mode"));
  }

  private String get(String name) {
    return found.getOrDefault(name, "");
  }
}
