package dev.culvert.datasets.sql.confined;

import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.write.SchemaRules;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * A query's columns in the types of datasets.
 *
 * @param conversions a select list that gives them exactly, or fails
 */
record ResultTypes(List<Column> columns, String conversions) {
  /** Starts the text of the error that a conversion raises. */
  static final String UNFIT = "culvert-unfit: ";

  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\(\\d+, ?\\d+\\)");
  private static final Pattern NESTED =
      Pattern.compile("(STRUCT|MAP|UNION|VARIANT).*|.*]", Pattern.DOTALL);

  static ResultTypes of(ResultSetMetaData result) throws SQLException {
    List<Column> columns = new ArrayList<>();
    StringJoiner conversions = new StringJoiner(", ");
    for (int i = 1; i <= result.getColumnCount(); i++) {
      String type = result.getColumnTypeName(i);
      Column column = new Column(result.getColumnLabel(i), typeOf(type));
      columns.add(column);
      conversions.add(conversion("#" + i, type, column) + " AS c" + i);
    }
    SchemaRules.checkNames(columns);
    return new ResultTypes(columns, conversions.toString());
  }

  /** A clause that sorts the conversions. It leaves out floats, as a sort key has no -0.0. */
  String order() {
    StringJoiner order = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
    for (int i = 0; i < columns.size(); i++) {
      if (!List.of(ColumnType.FLOAT, ColumnType.DOUBLE).contains(columns.get(i).type())) {
        order.add(Integer.toString(i + 1));
      }
    }
    return order.toString();
  }

  private static ColumnType typeOf(String type) {
    return switch (type) {
      case "BOOLEAN" -> ColumnType.BOOLEAN;
      case "TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT" -> ColumnType.INTEGER;
      case "BIGINT", "UINTEGER", "HUGEINT" -> ColumnType.LONG;
      case "UBIGINT" -> ColumnType.decimal(20, 0);
      case "FLOAT" -> ColumnType.FLOAT;
      case "DOUBLE" -> ColumnType.DOUBLE;
      case "DATE" -> ColumnType.DATE;
      case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> ColumnType.TIMESTAMP;
      case "TIMESTAMP WITH TIME ZONE" -> ColumnType.TIMESTAMPTZ;
      case "BLOB" -> ColumnType.BINARY;
      default -> DECIMAL.matcher(type).matches() ? ColumnType.parse(type) : ColumnType.STRING;
    };
  }

  private static String conversion(String value, String type, Column column) {
    String cast = value + "::" + Sql.type(column.type());
    String named = UNFIT + "a value of the column \"" + column.name() + "\" ";
    return switch (type) {
      case "HUGEINT" ->
          unless(
              value + " NOT BETWEEN " + Long.MIN_VALUE + " AND " + Long.MAX_VALUE,
              named + "is too large for a long\nKeep it with CAST(... AS DECIMAL(38,0)).",
              cast);
      case "TIMESTAMP_NS" ->
          unless(
              cast + "::TIMESTAMP_NS <> " + value,
              named
                  + "is finer than a microsecond\nCast it to TIMESTAMP to shorten it, or to VARCHAR to keep it.",
              cast);
      default -> NESTED.matcher(type).matches() ? value + "::JSON::VARCHAR" : cast;
    };
  }

  private static String unless(String unfit, String error, String value) {
    return "CASE WHEN %s THEN error(%s) ELSE %s END".formatted(unfit, Sql.literal(error), value);
  }
}
