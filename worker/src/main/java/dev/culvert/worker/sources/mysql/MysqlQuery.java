package dev.culvert.worker.sources.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.jdbc.result.ResultSetMetaData;
import com.mysql.cj.result.Field;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.SourceColumn;
import dev.culvert.worker.sources.SourceConnection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;

/**
 * A statement that the server has prepared. Only then does it send rows in binary, and only binary
 * is exact: as text, a FLOAT keeps six digits.
 */
record MysqlQuery(JdbcConnection jdbc, PreparedStatement statement, List<Field> announced)
    implements SourceConnection.Prepared {

  static MysqlQuery prepare(JdbcConnection jdbc, String sql) throws SQLException {
    PreparedStatement statement = jdbc.serverPrepareStatement(sql);
    return new MysqlQuery(jdbc, statement, fields(statement.getMetaData()));
  }

  private static List<Field> fields(java.sql.ResultSetMetaData meta) {
    return meta instanceof ResultSetMetaData known ? List.of(known.getFields()) : List.of();
  }

  @Override
  public List<SourceColumn> columns() {
    return announced.stream().map(MysqlTypes::column).toList();
  }

  /** Each decoder writes text if its sink wants a string, so there is nothing to ask the server. */
  @Override
  public SourceConnection.Rows execute(BitSet asText) throws SQLException {
    // The driver's way to ask for one row at a time.
    statement.setFetchSize(Integer.MIN_VALUE);
    statement.execute();
    ResultSetImpl result = (ResultSetImpl) statement.getResultSet();
    List<Field> sent = fields(result.getMetaData());
    if (!shape(sent).equals(shape(announced))) {
      throw CulvertException.retryable(
          ErrorCode.SCHEMA_CHANGED,
          "The query's columns changed as it started, from %s to %s"
              .formatted(shape(announced), shape(sent)),
          "Run it again. If this repeats, CAST the column in the query.",
          null);
    }
    return new BinaryRows(jdbc, result.getRows(), sent);
  }

  private static List<String> shape(List<Field> fields) {
    return fields.stream()
        .map(field -> field.getColumnLabel() + " " + WireType.of(field).family)
        .toList();
  }
}
