package dev.culvert.worker.sources.mysql;

import dev.culvert.worker.sources.suite.TypeCase;
import java.util.List;

final class MysqlTypeCases {
  private static final String NINES = "9".repeat(38);

  static final List<TypeCase> ALL =
      List.of(
          of("bit(1)", "1", "boolean", "true"),
          of("bit(8)", "49", "long", "49"),
          of("bit(63)", "9223372036854775807", "long", "9223372036854775807"),
          of("bit(64)", "18446744073709551615", "decimal(20,0)", "18446744073709551615"),
          same("tinyint(1)", "4", "integer"),
          same("tinyint", "-128", "integer"),
          same("tinyint unsigned", "255", "integer"),
          same("smallint", "-32768", "integer"),
          same("smallint unsigned", "65535", "integer"),
          same("mediumint", "-8388608", "integer"),
          same("mediumint unsigned", "16777215", "integer"),
          same("int", "-2147483648", "integer"),
          same("int unsigned", "4176160650", "long"),
          same("bigint", "-9223372036854775808", "long"),
          same("bigint unsigned", "18446744073709551615", "decimal(20,0)"),
          same("year", "2155", "integer"),
          of("decimal(18,4)", "-0.5", "decimal(18,4)", "-0.5000"),
          same("decimal(18,0)", "-999999999999999999", "decimal(18,0)"),
          same("decimal(19,0)", "9999999999999999999", "decimal(19,0)"),
          same("decimal(4,4)", "0.9999", "decimal(4,4)"),
          same("decimal(38,0)", "-" + NINES, "decimal(38,0)"),
          same("decimal(8,2) zerofill", "1.50", "decimal(8,2)"),
          same("decimal(8,2) unsigned", "999999.99", "decimal(8,2)"),
          of("decimal(65,2)", "1.5", "string", "1.50"),
          same("float", "1.2345678", "float"),
          same("double", "0.30000000000000004", "double"),
          same("double", "-1.7976931348623157E308", "double"),
          same("date", "1582-10-10", "date"),
          same("date", "0000-01-01", "date"),
          same("date", "9999-12-31", "date"),
          of("date", "'0000-00-00'", "date", null),
          same("datetime", "2024-03-10T02:30:00", "timestamp"),
          same("datetime", "1000-01-01T00:00:00", "timestamp"),
          same("datetime(6)", "9999-12-31T23:59:59.999999", "timestamp"),
          of("timestamp", "'2026-03-01 08:15:00'", "timestamptz", "2026-03-01T02:30:00Z"),
          of(
              "timestamp(3)",
              "'2038-01-19 08:59:07.5'",
              "timestamptz",
              "2038-01-19T03:14:07.500000Z"),
          of("timestamp", "0", "timestamptz", null),
          same("time", "25:00:00", "string"),
          same("time", "00:00:00", "string"),
          same("time", "-838:59:59", "string"),
          same("time(3)", "-00:00:00.050", "string"),
          of("varbinary(4)", "x'00ff5c0a'", "binary", "AP9cCg=="),
          of("binary(3)", "'a'", "binary", "YQAA"),
          of("longblob", "''", "binary", ""),
          of("point", "point(1, 2)", "binary", "AAAAAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA=="),
          of("char(8)", "' ab  '", "string", " ab"),
          same("varchar(8)", "007 ", "string"),
          of("varchar(20)", "'a\\0b😀'", "string", "a\0b😀"),
          same("varchar(20) character set gbk", "车间", "string"),
          same("varchar(20) character set latin1", "€ä", "string"),
          same("varchar(20) character set utf16", "😀", "string"),
          same("varchar(20) collate utf8mb4_bin", "İı", "string"),
          same("text", "x".repeat(300), "string"),
          same("json", "{\"n\": \"工\"}", "string"),
          same("enum('new','done')", "done", "string"),
          same("set('a','b')", "a,b", "string"));

  private MysqlTypeCases() {}

  private static TypeCase of(String sourceType, String literal, String type, String text) {
    return new TypeCase(sourceType, literal, type, text);
  }

  private static TypeCase same(String sourceType, String text, String type) {
    return new TypeCase(sourceType, "'" + text + "'", type, text);
  }
}
