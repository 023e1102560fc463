package dev.culvert.worker.sources.postgresql;

import dev.culvert.worker.sources.values.SourceColumn;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.core.Oid;
import org.postgresql.jdbc.PgResultSet;

/** A query's columns, and how each of them arrives. */
record PostgresColumns(List<SourceColumn> columns, List<TypeMapping> mappings) {
  /** What a type modifier adds to a length or a precision. */
  private static final int HEADER = 4;

  /** The tables stay locked against changes of shape until the transaction ends. */
  static PostgresColumns describe(Connection jdbc, String sql) throws SQLException {
    try (Statement statement = jdbc.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet empty = statement.executeQuery("SELECT * FROM (" + sql + ") AS q LIMIT 0");
      ResultSetMetaData meta = empty.getMetaData();
      int[] oids = new int[meta.getColumnCount()];
      int[] modifiers = new int[oids.length];
      List<TypeMapping> mappings = new ArrayList<>();
      for (int i = 0; i < oids.length; i++) {
        oids[i] = empty.unwrap(PgResultSet.class).getColumnOID(i + 1);
        int precision = meta.getPrecision(i + 1);
        int scale = oids[i] == Oid.MONEY ? moneyScale(jdbc) : signed(meta.getScale(i + 1));
        modifiers[i] = modifier(oids[i], precision, scale);
        mappings.add(TypeMapping.of(oids[i], precision, scale));
      }
      List<SourceColumn> columns = new ArrayList<>();
      for (String typeName : typeNames(jdbc, oids, modifiers)) {
        int place = columns.size() + 1;
        columns.add(
            new SourceColumn(
                meta.getColumnLabel(place),
                typeName,
                mappings.get(place - 1).type(),
                meta.isNullable(place) != ResultSetMetaData.columnNoNulls,
                false,
                oids[place - 1] == Oid.NUMERIC && modifiers[place - 1] < 0));
      }
      return new PostgresColumns(columns, mappings);
    }
  }

  /** A numeric's scale is an 11-bit signed number, which the driver hands on unsigned. */
  private static int signed(int scale) {
    return scale << 21 >> 21;
  }

  private static int modifier(int oid, int precision, int scale) {
    if (precision <= 0 || precision == Integer.MAX_VALUE) {
      return -1;
    }
    return switch (oid) {
      case Oid.NUMERIC -> ((precision << 16) | (scale & 0x7ff)) + HEADER;
      case Oid.VARCHAR, Oid.BPCHAR -> precision + HEADER;
      case Oid.BIT, Oid.VARBIT -> precision;
      default -> -1;
    };
  }

  /** It follows the database's lc_monetary. */
  private static int moneyScale(Connection jdbc) throws SQLException {
    try (Statement statement = jdbc.createStatement();
        ResultSet zero = statement.executeQuery("SELECT pg_catalog.scale(0::money::numeric)")) {
      zero.next();
      return zero.getInt(1);
    }
  }

  private static List<String> typeNames(Connection jdbc, int[] oids, int[] modifiers)
      throws SQLException {
    try (PreparedStatement statement =
        jdbc.prepareStatement(
            """
            SELECT pg_catalog.format_type(type::oid, modifier)
            FROM unnest(?, ?) WITH ORDINALITY AS t(type, modifier, place) ORDER BY place
            """)) {
      statement.setObject(1, oids);
      statement.setObject(2, modifiers);
      List<String> names = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          names.add(rows.getString(1));
        }
      }
      return names;
    }
  }
}
