package dev.culvert.worker.sources.mysql;

import com.google.common.base.Strings;
import com.mysql.cj.CharsetMapping;
import com.mysql.cj.MysqlType;
import com.mysql.cj.jdbc.result.ResultSetMetaData;
import com.mysql.cj.result.Field;
import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.values.SourceColumn;
import java.util.List;
import java.util.Locale;

/** Maps a result's field to its column. */
final class MysqlTypes {
  /** The server counts a length in bytes of the result's character set, which is utf8mb4. */
  private static final int BYTES_PER_CHARACTER = 4;

  private static final int ENUM_FLAG = 0x100;
  private static final int SET_FLAG = 0x800;

  private MysqlTypes() {}

  static List<Field> fields(java.sql.ResultSetMetaData meta) {
    return meta instanceof ResultSetMetaData known ? List.of(known.getFields()) : List.of();
  }

  static SourceColumn column(Field field) {
    return new SourceColumn(
        Strings.nullToEmpty(field.getColumnLabel()), name(field), type(field), !field.isNotNull());
  }

  private static ColumnType type(Field field) {
    int id = field.getMysqlTypeId();
    return switch (MysqlWireType.of(field)) {
      case INT1, INT2 -> ColumnType.INTEGER;
      case INT4 ->
          field.isUnsigned() && id == MysqlType.FIELD_TYPE_LONG
              ? ColumnType.LONG
              : ColumnType.INTEGER;
      case INT8 -> field.isUnsigned() ? ColumnType.decimal(20, 0) : ColumnType.LONG;
      case FLOAT -> ColumnType.FLOAT;
      case DOUBLE -> ColumnType.DOUBLE;
      case DECIMAL -> {
        long digits = Math.max(1, Math.max(field.getLength(), field.getDecimals()));
        yield digits > ColumnType.MAX_PRECISION
            ? ColumnType.STRING
            : ColumnType.decimal((int) digits, field.getDecimals());
      }
      case BITS ->
          field.getLength() == 1
              ? ColumnType.BOOLEAN
              : field.getLength() < Long.SIZE ? ColumnType.LONG : ColumnType.decimal(20, 0);
      case DATE -> ColumnType.DATE;
      case DATETIME ->
          id == MysqlType.FIELD_TYPE_TIMESTAMP ? ColumnType.TIMESTAMPTZ : ColumnType.TIMESTAMP;
      case TIME -> ColumnType.STRING;
      case BYTES -> isBinary(field) ? ColumnType.BINARY : ColumnType.STRING;
    };
  }

  static boolean hasBinaryCollation(Field field) {
    return field.getCollationIndex() == CharsetMapping.MYSQL_COLLATION_INDEX_binary;
  }

  private static boolean isBinary(Field field) {
    return hasBinaryCollation(field)
        && field.getMysqlTypeId() != MysqlType.FIELD_TYPE_JSON
        && field.getMysqlTypeId() != MysqlType.FIELD_TYPE_NULL;
  }

  private static String name(Field field) {
    if ((field.getFlags() & ENUM_FLAG) != 0) {
      return "enum";
    } else if ((field.getFlags() & SET_FLAG) != 0) {
      return "set";
    }
    String name = field.getMysqlType().getName().toLowerCase(Locale.ROOT);
    long length = field.getLength();
    return switch (field.getMysqlType()) {
      case DECIMAL, DECIMAL_UNSIGNED ->
          name.replace("decimal", "decimal(" + length + "," + field.getDecimals() + ")");
      case CHAR, VARCHAR -> name + "(" + length / BYTES_PER_CHARACTER + ")";
      case BIT, BINARY, VARBINARY -> name + "(" + length + ")";
      case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> "text";
      default -> name;
    };
  }
}
