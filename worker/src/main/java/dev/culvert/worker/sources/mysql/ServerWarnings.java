package dev.culvert.worker.sources.mysql;

import dev.culvert.store.builds.BuildWarning;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.dialect.QueryReach;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where another database fails a query, this one alters a value and only warns. The warnings are
 * told apart by their codes and by the type or value that they name, which no language changes.
 */
final class ServerWarnings {
  /** The most that the server can keep of one statement. */
  static final int MAX_KEPT = 65_535;

  private static final String CODE = "SOURCE_WARNING";

  /** An empty text and a zero date have nothing to lose. */
  private static final Pattern NO_VALUE = Pattern.compile("'( *|0000-00-00[ 0:.]*)'");

  /** The types in which the server compares a text with a number, as in {@code code = 5}. */
  private static final Pattern AS_IN_COMPARING = Pattern.compile("DOUBLE|DECIMAL");

  private static final Pattern CAST_TO_NUMBER =
      Pattern.compile("(?i)(\\bas|,)\\s*(dec|decimal|double|float|real)\\s*[()]");

  private static final String CONVERT_WHAT_FITS =
      "Convert to a type that holds the value, or use CASE to convert only those that fit."
          + " To shorten a text, use LEFT.";

  private ServerWarnings() {}

  /**
   * Fails if the query that has just ended lost anything, and returns what else is worth saying.
   */
  static List<BuildWarning> check(Connection jdbc, String sql) throws SQLException {
    String ambiguous = null;
    Map<Integer, BuildWarning> byCode = new LinkedHashMap<>();
    int kept = 0;
    try (Statement statement = jdbc.createStatement();
        ResultSet warnings = statement.executeQuery("SHOW WARNINGS")) {
      for (; warnings.next(); kept++) {
        int code = warnings.getInt("Code");
        String said = warnings.getString("Message");
        if (!isHarmless(code, said)) {
          if (code == 1292 && AS_IN_COMPARING.matcher(said).find()) {
            ambiguous = said;
          } else {
            failIfLossy(code, said);
          }
          byCode.merge(
              code,
              new BuildWarning(CODE, null, 1, "the source warned: " + said),
              (first, next) -> new BuildWarning(CODE, null, first.count() + 1, first.message()));
        }
      }
    }
    if (ambiguous != null) {
      failIfCast(jdbc, sql, ambiguous);
    }
    List<BuildWarning> worthSaying = new ArrayList<>(byCode.values());
    if (kept >= MAX_KEPT) {
      worthSaying.add(
          new BuildWarning(
              CODE,
              null,
              kept,
              "the source gave more warnings than it keeps, so a later one of an altered value"
                  + " would go unseen; run SHOW WARNINGS after the query, and avoid their cause"));
    }
    return worthSaying;
  }

  private static boolean isHarmless(int code, String said) {
    return switch (code) {
      // Division by zero, which is null by definition, and deprecated syntax.
      case 1365, 1287, 1681 -> true;
      case 1292, 1411 -> NO_VALUE.matcher(said).find();
      default -> false;
    };
  }

  private static void failIfLossy(int code, String said) {
    switch (code) {
      case 1931 ->
          throw new CulvertException(
              ErrorCode.SOURCE_QUERY_FAILED,
              "The source cut the result short: " + said,
              "Raise the server's max_recursive_iterations, or remove LIMIT ROWS EXAMINED.");
      // GROUP_CONCAT was cut, or too large a result became null.
      case 1256, 1260, 1301 ->
          throw new CulvertException(
              ErrorCode.SOURCE_QUERY_FAILED,
              "The source cut a value short: " + said,
              "Compute smaller values in the query, or raise the server's max_allowed_packet.");
      // Bytes that are no text in a character set, or a character that one lacks.
      case 1300, 1366, 1977, 3854 ->
          throw altered(
              said,
              "Convert from the character set that this row is really in, or keep its bytes with"
                  + " CAST(name AS BINARY).");
      // A number, time or text that was clamped, cut or made null.
      case 1264, 1265, 1292, 1367, 1411, 1441, 1916, 1917, 1918 ->
          throw altered(said, CONVERT_WHAT_FITS);
      default -> {}
    }
  }

  /** A cast and a comparison warn in the same words, so only the SQL tells them apart. */
  private static void failIfCast(Connection jdbc, String sql, String said) throws SQLException {
    List<String> views =
        QueryReach.of(sql, names -> MysqlCatalog.viewDefinitions(jdbc, names)).definitions();
    if (Stream.concat(Stream.of(sql), views.stream()).anyMatch(CAST_TO_NUMBER.asPredicate())) {
      throw altered(said, CONVERT_WHAT_FITS);
    } else if (views.contains("")) {
      throw altered(
          said,
          "Mend the value, or compare it with a text in quotes. If the query's views cast no text to"
              + " a number, grant the account SHOW VIEW on them, and this is only a warning.");
    }
  }

  private static CulvertException altered(String said, String hint) {
    return new CulvertException(
        ErrorCode.VALUE_NOT_REPRESENTABLE,
        "The source altered a value that it could not convert: " + said,
        hint);
  }
}
