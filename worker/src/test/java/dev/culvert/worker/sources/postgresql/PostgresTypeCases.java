package dev.culvert.worker.sources.postgresql;

import dev.culvert.worker.sources.suite.TypeCase;
import java.util.List;

final class PostgresTypeCases {
  private static final String NINES = "9".repeat(38);

  static final List<TypeCase> ALL =
      List.of(
          of("boolean", "true", "boolean", "true"),
          of("bit(1)", "B'0'", "boolean", "false"),
          same("smallint", "-32768", "integer"),
          same("integer", "-2147483648", "integer"),
          same("bigint", "9223372036854775807", "long"),
          same("oid", "4294967295", "long"),
          of("numeric(12,2)", "12.5", "decimal(12,2)", "12.50"),
          of("numeric(12,2)", "0", "decimal(12,2)", "0.00"),
          same("numeric(38,0)", NINES, "decimal(38,0)"),
          same("numeric(38,38)", "-0." + NINES, "decimal(38,38)"),
          same("numeric(20,0)", "-18446744073709551616", "decimal(20,0)"),
          same("numeric(20,10)", "0.0000000001", "decimal(20,10)"),
          same("numeric(3,5)", "0.00123", "decimal(5,5)"),
          same("numeric(3,-2)", "12300", "decimal(5,0)"),
          of("price", "1.5", "decimal(8,3)", "1.500"),
          same("numeric(39,1)", NINES + ".5", "string"),
          same("numeric", "-1.250", "decimal(38,3)"),
          same("numeric", NINES, "decimal(38,0)"),
          same("money", "-92233720368547758.08", "decimal(19,2)"),
          same("real", "1.2345678", "float"),
          of("real", "1e-45", "float", "1.4E-45"),
          same("real", "-Infinity", "float"),
          same("double precision", "0.30000000000000004", "double"),
          of("double precision", "'-0'", "double", "-0.0"),
          same("double precision", "NaN", "double"),
          same("date", "1582-10-10", "date"),
          of("date", "'0001-02-29 BC'", "date", "0000-02-29"),
          of("date", "'4714-11-24 BC'", "date", "-4713-11-24"),
          of("date", "'5874897-12-31'", "date", "+5874897-12-31"),
          same("date", "infinity", "date"),
          same("date", "-infinity", "date"),
          same("timestamp", "2024-03-10T02:30:00", "timestamp"),
          same("timestamp", "1969-12-31T23:59:59.999999", "timestamp"),
          of("timestamp", "'0001-02-29 12:00 BC'", "timestamp", "0000-02-29T12:00:00"),
          of("timestamp", "'4714-11-24 00:00 BC'", "timestamp", "-4713-11-24T00:00:00"),
          of("timestamp", "'294246-12-31 23:59:59'", "timestamp", "+294246-12-31T23:59:59"),
          same("timestamp", "-infinity", "timestamp"),
          of(
              "timestamptz",
              "'2026-03-01 08:15:00.5+08'",
              "timestamptz",
              "2026-03-01T00:15:00.500000Z"),
          of("timestamptz", "'0044-03-15 12:00+00 BC'", "timestamptz", "-0043-03-15T12:00:00Z"),
          same("timestamptz", "infinity", "timestamptz"),
          of("bytea", "'\\x00ff5c0a'", "binary", "AP9cCg=="),
          same("bytea", "", "binary"),
          same("text", "", "string"),
          same("text", "工单 😀 \"a\",\\N\t\nb", "string"),
          of("char(8)", "E' ab\\t'", "string", " ab\t"),
          same("varchar(8)", "007 ", "string"),
          same("name", "İı", "string"),
          same("\"char\"", "x", "string"),
          same("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "string"),
          same("json", "{\"n\" : 1.10}", "string"),
          same("jsonb", "{\"n\": 1.10}", "string"),
          same("xml", "<a b=\"1\"/>", "string"),
          same("time", "24:00:00", "string"),
          same("timetz", "08:15:00.5+05:45", "string"),
          same("interval", "1 year 2 mons -3 days +04:05:06.000007", "string"),
          same("inet", "10.0.0.1", "string"),
          same("bit(3)", "101", "string"),
          same("state", "done", "string"),
          same("pair", "(,)", "string"),
          same("point", "(0.30000000000000004,1)", "string"),
          same("integer[]", "{1,NULL,3}", "string"),
          same("numeric(5,2)[]", "{1.50}", "string"),
          same("bytea[]", "{\"\\\\x00ff\"}", "string"),
          same("tstzrange", "[\"2026-03-01 08:15:00+08\",)", "string"));

  private PostgresTypeCases() {}

  private static TypeCase of(String sourceType, String literal, String type, String text) {
    return new TypeCase(sourceType, literal, type, text);
  }

  private static TypeCase same(String sourceType, String text, String type) {
    return new TypeCase(sourceType, "'" + text + "'", type, text);
  }
}
