package dev.culvert.worker.sources.postgresql;

import dev.culvert.store.types.ColumnType;
import org.postgresql.core.Oid;

/**
 * How one PostgreSQL type arrives.
 *
 * @param expression turns the column, which stands in it as {@code $}, into the wire type
 */
record TypeMapping(ColumnType type, PostgresWireType wire, String expression) {
  /**
   * The type's output function, as psql shows it. A cast to text differs for some types, and {@code
   * IS NULL} is also true of a record whose fields all are.
   */
  private static final TypeMapping OWN_TEXT =
      new TypeMapping(
          ColumnType.STRING,
          PostgresWireType.TEXT,
          "CASE WHEN pg_catalog.num_nulls($) = 0 THEN pg_catalog.format('%s', $) END");

  private static final TypeMapping CAST_TO_TEXT =
      new TypeMapping(ColumnType.STRING, PostgresWireType.TEXT, "$::pg_catalog.text");

  /** Takes the type's oid, and its precision and scale, which are 0 where it has none. */
  static TypeMapping of(int oid, int precision, int scale) {
    return switch (oid) {
      case Oid.BOOL -> plain(ColumnType.BOOLEAN, PostgresWireType.BOOL);
      case Oid.BIT ->
          precision == 1
              ? new TypeMapping(ColumnType.BOOLEAN, PostgresWireType.BOOL, "$ = B'1'")
              : CAST_TO_TEXT;
      case Oid.INT2 -> plain(ColumnType.INTEGER, PostgresWireType.INT2);
      case Oid.INT4 -> plain(ColumnType.INTEGER, PostgresWireType.INT4);
      case Oid.INT8 -> plain(ColumnType.LONG, PostgresWireType.INT8);
      case Oid.OID -> new TypeMapping(ColumnType.LONG, PostgresWireType.INT8, "$::pg_catalog.int8");
      case Oid.FLOAT4 -> plain(ColumnType.FLOAT, PostgresWireType.FLOAT4);
      case Oid.FLOAT8 -> plain(ColumnType.DOUBLE, PostgresWireType.FLOAT8);
      case Oid.NUMERIC -> numeric(precision, scale);
      case Oid.MONEY ->
          new TypeMapping(ColumnType.decimal(19, scale), PostgresWireType.NUMERIC, "$::numeric");
      case Oid.DATE -> plain(ColumnType.DATE, PostgresWireType.DATE);
      case Oid.TIMESTAMP -> plain(ColumnType.TIMESTAMP, PostgresWireType.TIMESTAMP);
      case Oid.TIMESTAMPTZ -> plain(ColumnType.TIMESTAMPTZ, PostgresWireType.TIMESTAMPTZ);
      case Oid.BYTEA -> plain(ColumnType.BINARY, PostgresWireType.BYTEA);
      case Oid.TEXT, Oid.VARCHAR, Oid.NAME, Oid.JSON ->
          plain(ColumnType.STRING, PostgresWireType.TEXT);
      case Oid.BPCHAR -> plain(ColumnType.STRING, PostgresWireType.PADDED_TEXT);
      case Oid.UUID, Oid.JSONB, Oid.TIME, Oid.TIMETZ, Oid.INTERVAL -> CAST_TO_TEXT;
      default -> OWN_TEXT;
    };
  }

  /** The scale may be negative, or greater than the precision. With neither, the values decide. */
  private static TypeMapping numeric(int precision, int scale) {
    if (precision == 0) {
      return plain(ColumnType.decimal(ColumnType.MAX_PRECISION, 0), PostgresWireType.NUMERIC);
    }
    int digits = scale < 0 ? precision - scale : Math.max(precision, scale);
    return digits > ColumnType.MAX_PRECISION
        ? CAST_TO_TEXT
        : plain(ColumnType.decimal(digits, Math.max(scale, 0)), PostgresWireType.NUMERIC);
  }

  private static TypeMapping plain(ColumnType type, PostgresWireType wire) {
    return new TypeMapping(type, wire, "$");
  }

  /** The value that this mapping delivers, as text. */
  TypeMapping asText() {
    return new TypeMapping(
        ColumnType.STRING, PostgresWireType.TEXT, "(" + expression + ")::pg_catalog.text");
  }

  /**
   * Text as its bytes. A SQL_ASCII database may hold any, and would refuse them without naming the
   * column.
   */
  TypeMapping unchecked() {
    return type.equals(ColumnType.STRING)
        ? new TypeMapping(
            type,
            PostgresWireType.BYTEA,
            "pg_catalog.convert_to((" + expression + ")::pg_catalog.text, 'SQL_ASCII')")
        : this;
  }
}
