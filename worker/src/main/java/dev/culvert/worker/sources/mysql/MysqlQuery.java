package dev.culvert.worker.sources.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.result.Field;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import dev.culvert.worker.sources.dialect.RowEncoding;
import dev.culvert.worker.sources.dialect.SourceConnection;
import dev.culvert.worker.sources.values.SourceColumn;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * A statement that the server has prepared. Only then does it send rows in binary, and only binary
 * is exact: as text, a FLOAT keeps six digits.
 */
record MysqlQuery(MysqlConnection connection, String sql, List<Field> announced)
    implements SourceConnection.Prepared {

  static MysqlQuery describe(MysqlConnection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.tagged(sql)) {
      return new MysqlQuery(connection, sql, MysqlTypes.fields(statement.getMetaData()));
    }
  }

  @Override
  public List<SourceColumn> columns() {
    return announced.stream().map(MysqlTypes::column).toList();
  }

  /** Each decoder writes text if its sink wants a string, so there is nothing to ask the server. */
  @Override
  public SourceConnection.Rows execute(BitSet asText) throws SQLException {
    JdbcConnection jdbc = connection.jdbc();
    PreparedStatement statement =
        connection.tagged(ExactSelect.of(jdbc, connection.settings(), sql));
    // The driver's way to ask for one row at a time.
    statement.setFetchSize(Integer.MIN_VALUE);
    statement.execute();
    ResultSetImpl result = (ResultSetImpl) statement.getResultSet();
    List<Field> sent = MysqlTypes.fields(result.getMetaData());
    if (!shape(sent).equals(shape(announced))) {
      throw CulvertException.retryable(
          ErrorCode.SCHEMA_CHANGED,
          "The query's columns changed as it started, from %s to %s"
              .formatted(shape(announced), shape(sent)),
          "Run it again. If this repeats, CAST the column in the query.",
          null);
    }
    BinaryRows rows = new BinaryRows(jdbc, result.getRows(), announced, sent);
    return row -> {
      boolean more = rows.next(row);
      if (!more) {
        connection.checkWarnings(sql);
      }
      return more;
    };
  }

  @Override
  public Optional<RowEncoding> encoding(List<Column> columns, long salt) {
    RowEncoding encoding = MysqlRowEncoding.of(this, columns, salt);
    connection.addDigest(encoding.digestQuery(), sql);
    return Optional.of(encoding);
  }

  private List<String> shape(List<Field> fields) {
    return fields.stream().map(field -> field.getColumnLabel() + " " + family(field)).toList();
  }

  private MysqlWireType.Family family(Field field) {
    return ExactSelect.sendsMicros(field, connection.settings())
        ? MysqlWireType.Family.NUMBER
        : MysqlWireType.of(field).family;
  }
}
