package dev.culvert.worker.sources.postgresql;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the column that holds a code which the database's encoding does not map to Unicode. The
 * server's error gives only the code's bytes.
 */
final class UnmappedText {
  private static final Pattern BYTES = Pattern.compile("0x\\p{XDigit}{2}( 0x\\p{XDigit}{2})*");

  private UnmappedText() {}

  /** Runs the query again, as far as the first row that has the bytes which the error names. */
  static Optional<String> column(Connection jdbc, PostgresQuery query, SQLException error)
      throws SQLException {
    Matcher bytes = BYTES.matcher(PostgresErrors.message(error));
    if (!bytes.find()) {
      return Optional.empty();
    }
    StringBuilder names = new StringBuilder();
    StringBuilder cases = new StringBuilder();
    for (int i = 0; i < query.columns().size(); i++) {
      names.append(i == 0 ? "c" : ", c").append(i);
      cases.append(
          " WHEN position(decode('%s', 'hex') IN convert_to(c%2$s::text, 'SQL_ASCII')) > 0 THEN %2$s"
              .formatted(bytes.group().replace("0x", ""), i));
    }
    try (Statement statement = jdbc.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet found =
          statement.executeQuery(
              "SELECT place FROM (SELECT CASE%s END AS place FROM (%s) AS q(%s)) AS p WHERE place >= 0 LIMIT 1"
                  .formatted(cases, query.sql(), names));
      return found.next()
          ? Optional.of(query.columns().get(found.getInt(1)).name())
          : Optional.empty();
    }
  }
}
