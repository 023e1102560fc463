package dev.culvert.worker.sources.mysql;

import com.mysql.cj.CharsetMapping;
import com.mysql.cj.MysqlType;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.result.Field;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Puts a query inside another if the server would not send one of its columns exactly. */
final class ExactSelect {
  /** The character sets whose every code is in Unicode. */
  private static final Set<String> WHOLLY_MAPPED = Set.of("latin1", "utf8mb3", "utf8mb4");

  private ExactSelect() {}

  /** The statement to run in the query's place. It has the same columns, in the same order. */
  static String of(JdbcConnection jdbc, SessionSettings session, String sql) throws SQLException {
    StringJoiner values = new StringJoiner(", ");
    boolean changed = false;
    for (Field field : asStored(jdbc, sql)) {
      String column = new MysqlDialect().quote(field.getColumnLabel());
      String value = exact(column, field, session);
      changed |= !value.equals(column);
      values.add(value + " AS " + column);
    }
    return changed ? selectFrom(values.toString(), sql, session) : sql;
  }

  /** MySQL may reach a merged subquery's TIMESTAMP through the wall clock. MariaDB does not. */
  static String selectFrom(String values, String sql, SessionSettings session) {
    String hint = session.isMariaDb() || session.hasFixedOffset() ? "" : "/*+ NO_MERGE(q) */ ";
    return "SELECT " + hint + values + " FROM (" + MysqlSubquery.of(sql) + ") AS q";
  }

  /** Whether the query's field arrives as {@link Instants#micros}. In UTC there is no need. */
  static boolean sendsMicros(Field field, SessionSettings session) {
    return field.getMysqlTypeId() == MysqlType.FIELD_TYPE_TIMESTAMP && !session.isUtc();
  }

  static String unpadded(String column, Field field, SessionSettings session) {
    return session.padsChar() && field.getMysqlTypeId() == MysqlType.FIELD_TYPE_STRING
        ? "RTRIM(" + column + ")"
        : column;
  }

  private static String exact(String column, Field field, SessionSettings session) {
    if (sendsMicros(field, session)) {
      return Instants.micros(column);
    }
    if (MysqlWireType.of(field) != MysqlWireType.BYTES || MysqlTypes.hasBinaryCollation(field)) {
      return column;
    }
    String text = unpadded(column, field, session);
    // On its way out a code that Unicode lacks becomes "?" in silence. CONVERT warns of it.
    String charset =
        CharsetMapping.getStaticMysqlCharsetNameForCollationIndex(field.getCollationIndex());
    // The collations that the driver does not know are MariaDB's, and nearly all of Unicode.
    return charset == null || WHOLLY_MAPPED.contains(charset)
        ? text
        : "CONVERT(" + text + " USING utf8mb4)";
  }

  /** The query's fields with their own character sets, and not the one that they are sent in. */
  private static List<Field> asStored(JdbcConnection jdbc, String sql) throws SQLException {
    try (Statement statement = jdbc.createStatement()) {
      statement.execute("SET character_set_results = NULL");
      List<Field> fields = MysqlTypes.fields(jdbc.serverPrepareStatement(sql).getMetaData());
      statement.execute("SET character_set_results = utf8mb4");
      return fields;
    }
  }
}
