package dev.culvert.worker.sources.postgresql;

import static java.util.stream.Collectors.joining;

import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import dev.culvert.worker.sources.dialect.RowEncoding;
import dev.culvert.worker.sources.dialect.RowHasher;
import dev.culvert.worker.sources.values.SourceColumn;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.postgresql.core.Oid;

/**
 * A row as {@code record_send} writes it: the number of values, then for each the oid of its type,
 * its length or -1 for null, and its binary form. The salt is the first value.
 *
 * @param oids of the type that each column is cast to
 */
record PostgresRowEncoding(String digestQuery, long salt, List<Integer> oids)
    implements RowEncoding {
  /** Earlier ones have no {@code sha256}. */
  static final int FIRST_VERSION = 11;

  private static final String DIGEST =
      """
      SELECT pg_catalog.count(*), coalesce(pg_catalog.sum(('x' || pg_catalog.encode(
        pg_catalog.sha256(pg_catalog.record_send(ROW(%s))), 'hex'))::bit(64)::int8), 0)::text
      FROM %s
      """;

  /** Takes the server's encoding. */
  static PostgresRowEncoding of(
      String sql, PostgresColumns described, List<Column> columns, long salt, String charset) {
    List<String> names = described.columns().stream().map(SourceColumn::name).toList();
    StringJoiner values = new StringJoiner(", ").add("(" + salt + ")::int8");
    List<Integer> oids = new ArrayList<>();
    for (Column column : columns) {
      int place = names.indexOf(column.name());
      TypeMapping mapping = described.mappings().get(place);
      String value = "(" + mapping.expression().replace("$", "c" + (place + 1)) + ")";
      boolean isBytea = mapping.wire() == PostgresWireType.BYTEA;
      if (column.type().kind() != Kind.STRING && column.type().kind() != Kind.BINARY) {
        values.add(cast(value, described.columns().get(place), column.type()));
        oids.add(oid(column.type()));
      } else if (isBytea || charset.equals("UTF8")) {
        values.add(isBytea ? value : value + "::text");
        oids.add(isBytea ? Oid.BYTEA : Oid.TEXT);
      } else {
        // A parallel worker would write text in the database's own encoding.
        String to = charset.equals("SQL_ASCII") ? charset : "UTF8";
        values.add("pg_catalog.convert_to(%s::text, '%s')".formatted(value, to));
        oids.add(Oid.BYTEA);
      }
    }
    String numbered =
        IntStream.rangeClosed(1, names.size()).mapToObj(i -> "c" + i).collect(joining(", "));
    return new PostgresRowEncoding(
        DIGEST.formatted(values, "(" + sql + ") AS q(" + numbered + ")"), salt, oids);
  }

  /** What {@code columnTypes} converts goes by way of its text, as it does in the worker. */
  private static String cast(String value, SourceColumn from, ColumnType to) {
    boolean same = from.type().equals(to) && !from.scaleVaries();
    String text = (from.type().equals(ColumnType.BOOLEAN) ? value + "::int" : value) + "::text";
    String number = from.scaleVaries() ? value : text + "::numeric";
    return switch (to.kind()) {
      case BOOLEAN ->
          same
              ? value
              : "replace(replace(lower(%s), 'true', '1'), 'false', '0')::numeric <> 0"
                  .formatted(text);
      case INTEGER, LONG -> (same ? value : number) + "::int8";
      // NaN has many bit patterns.
      case FLOAT, DOUBLE ->
          "coalesce(nullif(%1$s, 'NaN'), CASE WHEN %1$s IS NOT NULL THEN 'NaN'::float8 END)"
              .formatted(same ? value : text + (to.kind() == Kind.FLOAT ? "::float4" : "::float8"));
      case DECIMAL ->
          same
              ? text
              : "CASE WHEN round(%1$s, %2$s) = %1$s THEN round(%1$s, %2$s) ELSE %1$s END::text"
                  .formatted(number, to.scale());
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          from.type().equals(ColumnType.STRING)
              ? "CASE WHEN %1$s !~ '%2$s' THEN (date '4713-01-01 BC' + (hashtext(%1$s) & 1048575))::text ELSE %1$s END::%3$s"
                  .formatted(text, YEAR_FIRST.formatted("(Z|[-+][0-9:]+)?"), to)
              : value + "::" + to;
      case STRING, BINARY -> throw new IllegalArgumentException(to + " is sent as it is");
    };
  }

  private static int oid(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Oid.BOOL;
      case INTEGER, LONG -> Oid.INT8;
      case FLOAT, DOUBLE -> Oid.FLOAT8;
      case DATE -> Oid.DATE;
      case TIMESTAMP -> Oid.TIMESTAMP;
      case TIMESTAMPTZ -> Oid.TIMESTAMPTZ;
      case DECIMAL, STRING, BINARY -> Oid.TEXT;
    };
  }

  @Override
  public void encode(RowBatch batch, int row, RowHasher out) {
    out.putInt(oids.size() + 1);
    out.putInt(Oid.INT8);
    putLong(salt, out);
    for (int i = 0; i < oids.size(); i++) {
      out.putInt(oids.get(i));
      if (batch.column(i).isNull(row)) {
        out.putInt(-1);
      } else {
        put(batch.column(i), row, out);
      }
    }
  }

  private static void put(ColumnVector values, int row, RowHasher out) {
    switch (values.column().type().kind()) {
      case INTEGER -> putLong(values.getInt(row), out);
      case LONG, DOUBLE -> putLong(values.getLong(row), out);
      case FLOAT -> putLong(Double.doubleToLongBits(Float.intBitsToFloat(values.getInt(row))), out);
      case TIMESTAMP, TIMESTAMPTZ -> putLong(microsFrom2000(values.getLong(row)), out);
      case DATE -> {
        out.putInt(Integer.BYTES);
        out.putInt(daysFrom2000(values.getInt(row)));
      }
      case DECIMAL -> {
        String text = ((BigDecimal) Objects.requireNonNull(values.get(row))).toPlainString();
        out.putInt(text.length());
        out.putAscii(text);
      }
      case BOOLEAN, STRING, BINARY -> {
        out.putInt(values.length(row));
        out.putBytes(values.bytes(), values.start(row), values.length(row));
      }
    }
  }

  private static void putLong(long value, RowHasher out) {
    out.putInt(Long.BYTES);
    out.putLong(value);
  }

  private static int daysFrom2000(int days) {
    return switch (days) {
      case ColumnVector.DATE_INFINITY -> Integer.MAX_VALUE;
      case ColumnVector.DATE_NEGATIVE_INFINITY -> Integer.MIN_VALUE;
      default -> days - CopyRows.DAYS_TO_2000;
    };
  }

  private static long microsFrom2000(long micros) {
    if (micros == ColumnVector.TIMESTAMP_INFINITY) {
      return Long.MAX_VALUE;
    }
    return micros == ColumnVector.TIMESTAMP_NEGATIVE_INFINITY
        ? Long.MIN_VALUE
        : micros - CopyRows.MICROS_TO_2000;
  }
}
