package dev.culvert.worker.sources.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.culvert.worker.sources.dialect.QueryReach;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Row-level security, as far as the account may see it: that takes VIEW DEFINITION. */
final class SecurityPolicies {
  /** Before SQL Server 2016 there are no policies, and no views of them. */
  private static final String FILTERED_TABLES =
      """
      IF OBJECT_ID('sys.security_policies') IS NULL SELECT '', '', '' WHERE 1 = 0
      ELSE SELECT OBJECT_SCHEMA_NAME(f.target_object_id), OBJECT_NAME(f.target_object_id), p.name
      FROM sys.security_policies p JOIN sys.security_predicates f ON f.object_id = p.object_id
      WHERE p.is_enabled = 1 AND f.predicate_type = 0
        AND OBJECT_NAME(f.target_object_id) IS NOT NULL
      ORDER BY 1, 2
      """;

  /** Of views, functions and synonyms. */
  private static final String DEFINITIONS =
      """
      SELECT COALESCE(m.definition, s.base_object_name, '') FROM sys.objects o
      LEFT JOIN sys.sql_modules m ON m.object_id = o.object_id
      LEFT JOIN sys.synonyms s ON s.object_id = o.object_id
      WHERE o.type IN ('V', 'IF', 'TF', 'FN', 'SN') AND o.name COLLATE Latin1_General_CI_AS IN (%s)
      """;

  record FilteredTable(String schema, String name, String policy) {
    @Override
    public String toString() {
      return schema + "." + name + " (policy " + policy + ")";
    }
  }

  private SecurityPolicies() {}

  static List<FilteredTable> all(Statement statement) throws SQLException {
    List<FilteredTable> tables = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery(FILTERED_TABLES)) {
      while (rows.next()) {
        tables.add(new FilteredTable(rows.getString(1), rows.getString(2), rows.getString(3)));
      }
    }
    return tables;
  }

  /** The filtered tables that a query names, by itself or through its views. */
  static List<String> readBy(Statement statement, String sql) throws SQLException {
    List<FilteredTable> filtered = all(statement);
    if (filtered.isEmpty()) {
      return List.of();
    }
    QueryReach reach =
        QueryReach.of(
            sql, names -> SqlServerAdvice.texts(statement, DEFINITIONS.formatted(literals(names))));
    return filtered.stream()
        .filter(table -> reach.includes(table.name()))
        .map(FilteredTable::toString)
        .toList();
  }

  /** The driver would take a brace for the start of an escape. */
  private static String literals(Set<String> names) {
    return names.stream()
        .filter(name -> !name.contains("{"))
        .map(name -> "N'" + name.replace("'", "''") + "'")
        .collect(joining(", "));
  }
}
