package dev.culvert.worker.sources.postgresql;

import dev.culvert.store.types.ColumnType;
import org.postgresql.core.Oid;

/**
 * How one PostgreSQL type arrives.
 *
 * @param expression turns the column, which stands in it as {@code $}, into the wire type
 */
record TypeMapping(ColumnType type, WireType wire, String expression) {
  /**
   * The type's output function, as psql shows it. A cast to text differs for some types, and {@code
   * IS NULL} is also true of a record whose fields all are.
   */
  private static final TypeMapping OWN_TEXT =
      new TypeMapping(
          ColumnType.STRING,
          WireType.TEXT,
          "CASE WHEN pg_catalog.num_nulls($) = 0 THEN pg_catalog.format('%s', $) END");

  private static final TypeMapping CAST_TO_TEXT =
      new TypeMapping(ColumnType.STRING, WireType.TEXT, "$::pg_catalog.text");

  /** Takes the type's oid, and its precision and scale, which are 0 where it has none. */
  static TypeMapping of(int oid, int precision, int scale) {
    return switch (oid) {
      case Oid.BOOL -> plain(ColumnType.BOOLEAN, WireType.BOOL);
      case Oid.BIT ->
          precision == 1
              ? new TypeMapping(ColumnType.BOOLEAN, WireType.BOOL, "$ = B'1'")
              : CAST_TO_TEXT;
      case Oid.INT2 -> plain(ColumnType.INTEGER, WireType.INT2);
      case Oid.INT4 -> plain(ColumnType.INTEGER, WireType.INT4);
      case Oid.INT8 -> plain(ColumnType.LONG, WireType.INT8);
      case Oid.OID -> new TypeMapping(ColumnType.LONG, WireType.INT8, "$::pg_catalog.int8");
      case Oid.FLOAT4 -> plain(ColumnType.FLOAT, WireType.FLOAT4);
      case Oid.FLOAT8 -> plain(ColumnType.DOUBLE, WireType.FLOAT8);
      case Oid.NUMERIC -> numeric(precision, scale);
      case Oid.MONEY ->
          new TypeMapping(ColumnType.decimal(19, scale), WireType.NUMERIC, "$::numeric");
      case Oid.DATE -> plain(ColumnType.DATE, WireType.DATE);
      case Oid.TIMESTAMP -> plain(ColumnType.TIMESTAMP, WireType.TIMESTAMP);
      case Oid.TIMESTAMPTZ -> plain(ColumnType.TIMESTAMPTZ, WireType.TIMESTAMPTZ);
      case Oid.BYTEA -> plain(ColumnType.BINARY, WireType.BYTEA);
      case Oid.TEXT, Oid.VARCHAR, Oid.NAME, Oid.JSON -> plain(ColumnType.STRING, WireType.TEXT);
      case Oid.BPCHAR -> plain(ColumnType.STRING, WireType.PADDED_TEXT);
      case Oid.UUID, Oid.JSONB, Oid.TIME, Oid.TIMETZ, Oid.INTERVAL -> CAST_TO_TEXT;
      default -> OWN_TEXT;
    };
  }

  /** The scale may be negative, or greater than the precision. With neither, the values decide. */
  private static TypeMapping numeric(int precision, int scale) {
    if (precision == 0) {
      return plain(ColumnType.decimal(ColumnType.MAX_PRECISION, 0), WireType.NUMERIC);
    }
    int digits = scale < 0 ? precision - scale : Math.max(precision, scale);
    return digits > ColumnType.MAX_PRECISION
        ? CAST_TO_TEXT
        : plain(ColumnType.decimal(digits, Math.max(scale, 0)), WireType.NUMERIC);
  }

  private static TypeMapping plain(ColumnType type, WireType wire) {
    return new TypeMapping(type, wire, "$");
  }

  /** The value that this mapping delivers, as text. */
  TypeMapping asText() {
    return new TypeMapping(
        ColumnType.STRING, WireType.TEXT, "(" + expression + ")::pg_catalog.text");
  }

  /**
   * Text as its bytes. A SQL_ASCII database may hold any, and would refuse them without naming the
   * column.
   */
  TypeMapping unchecked() {
    return type.equals(ColumnType.STRING)
        ? new TypeMapping(
            type,
            WireType.BYTEA,
            "pg_catalog.convert_to((" + expression + ")::pg_catalog.text, 'SQL_ASCII')")
        : this;
  }
}
