package dev.culvert.worker.sources.postgresql;

import dev.culvert.store.types.Column;
import dev.culvert.worker.sources.dialect.LoginContext;
import dev.culvert.worker.sources.dialect.RowEncoding;
import dev.culvert.worker.sources.dialect.SourceConnection;
import dev.culvert.worker.sources.dialect.TablesRead;
import dev.culvert.worker.sources.values.SourceColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.postgresql.PGConnection;

/** Runs the user's query inside one that gives every column a {@link PostgresWireType}. */
record PostgresQuery(
    Connection jdbc,
    BackendMessages messages,
    LoginContext login,
    String sql,
    PostgresColumns described)
    implements SourceConnection.Prepared {

  @Override
  public List<SourceColumn> columns() {
    return described.columns();
  }

  @Override
  public SourceConnection.Rows execute(BitSet asText) throws SQLException {
    PGConnection driver = jdbc.unwrap(PGConnection.class);
    boolean anyBytes = "SQL_ASCII".equals(driver.getParameterStatus("server_encoding"));
    StringJoiner values = new StringJoiner(", ");
    StringJoiner names = new StringJoiner(", ");
    List<PostgresWireType> wire = new ArrayList<>();
    for (TypeMapping natural : described.mappings()) {
      TypeMapping chosen = asText.get(wire.size()) ? natural.asText() : natural;
      TypeMapping mapping = anyBytes ? chosen.unchecked() : chosen;
      wire.add(mapping.wire());
      names.add("c" + wire.size());
      values.add(mapping.expression().replace("$", "c" + wire.size()));
    }
    String select = "SELECT " + values + " FROM (" + sql + ") AS q(" + names + ")";
    if ("false".equals(login.url().properties().get(PostgresDialect.BINARY_TRANSFER))) {
      return CursorRows.open(jdbc, select, wire, login.link());
    }
    return new CopyRows(
        driver.getCopyAPI().copyOut("COPY (" + select + ") TO STDOUT (FORMAT binary)"),
        messages,
        wire);
  }

  @Override
  public TablesRead tablesRead() throws SQLException {
    return LockedTables.of(jdbc, sql);
  }

  @Override
  public Optional<RowEncoding> encoding(List<Column> columns, long salt) throws SQLException {
    String charset = jdbc.unwrap(PGConnection.class).getParameterStatus("server_encoding");
    return jdbc.getMetaData().getDatabaseMajorVersion() < PostgresRowEncoding.FIRST_VERSION
        ? Optional.empty()
        : Optional.of(
            PostgresRowEncoding.of(sql, described, columns, salt, String.valueOf(charset)));
  }
}
