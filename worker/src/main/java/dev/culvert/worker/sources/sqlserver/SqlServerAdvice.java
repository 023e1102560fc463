package dev.culvert.worker.sources.sqlserver;

import dev.culvert.worker.sources.dialect.ConnectionCheck;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** What a connection's test says of a SQL Server database. */
final class SqlServerAdvice {
  private static final String READ_ONLY =
      "SELECT DB_NAME() WHERE DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_ONLY'";

  private SqlServerAdvice() {}

  static List<ConnectionCheck> of(
      Statement statement, boolean snapshot, boolean readCommittedSnapshot) throws SQLException {
    List<ConnectionCheck> checks =
        new ArrayList<>(List.of(isolation(snapshot, readCommittedSnapshot)));
    List<String> filtered =
        SecurityPolicies.all(statement).stream().limit(3).map(Object::toString).toList();
    if (!filtered.isEmpty()) {
      checks.add(
          ConnectionCheck.warning(
              "row security",
              "row-level security may hide rows in tables such as " + String.join(", ", filtered),
              "An import gets only the rows that the policy shows this account. Have its predicate"
                  + " admit the account if it needs all."));
    }
    if (!texts(statement, READ_ONLY).isEmpty()) {
      checks.add(
          ConnectionCheck.warning(
              "replica",
              "the database is read-only, as a replica is, where a rowversion cursor is untried",
              "Read an import with such a cursor from the primary."));
    }
    return checks;
  }

  private static ConnectionCheck isolation(boolean snapshot, boolean readCommittedSnapshot) {
    if (snapshot) {
      return ConnectionCheck.passed(
          "isolation", "Reads use SNAPSHOT isolation and block no writer");
    }
    if (readCommittedSnapshot) {
      return ConnectionCheck.passed(
          "isolation",
          "SNAPSHOT isolation is off, but under READ_COMMITTED_SNAPSHOT reads block no writer");
    }
    return ConnectionCheck.warning(
        "isolation",
        "SNAPSHOT isolation is off, so a read takes brief shared locks, and can miss or repeat"
            + " a row that moves meanwhile",
        "Ask its administrator to run ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON.");
  }

  static List<String> texts(Statement statement, String sql) throws SQLException {
    List<String> texts = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        texts.add(rows.getString(1));
      }
    }
    return texts;
  }
}
