package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.store.errors.ErrorCode.LIMIT_EXCEEDED;
import static dev.culvert.store.errors.ErrorCode.VALUE_NOT_REPRESENTABLE;
import static dev.culvert.testing.tds.TdsType.Collation.CHINESE;
import static dev.culvert.testing.tds.TdsType.Collation.LATIN;
import static dev.culvert.testing.tds.TdsType.Collation.UTF8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.culvert.datasets.rows.RowJson;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.types.ColumnType;
import dev.culvert.testing.tds.TdsReply;
import dev.culvert.testing.tds.TdsType;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceRead;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.values.SourceColumn;
import dev.culvert.worker.sources.values.ValueLoss;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SqlServerTypesTest {
  private static final SourceQuery QUERY = new SourceQuery(Responder.QUERY);

  @AutoClose final Responder erp = new Responder();

  /** Each value is {@code sent|in JSON|as text}, and a part that is left out is the one before. */
  static Stream<Arguments> types() {
    return Stream.of(
        type(TdsType.BIT, "bit", "boolean", "1|true|1", "0|false|0"),
        type(TdsType.TINYINT, "tinyint", "integer", "0", "255"),
        type(TdsType.SMALLINT, "smallint", "integer", "-32768", "32767"),
        type(TdsType.INT, "int", "integer", "-2147483648", "2147483647"),
        type(TdsType.BIGINT, "bigint", "long", "-9223372036854775808", "9223372036854775807"),
        type(TdsType.REAL, "real", "float", "0.1", "-3.4028235E38"),
        type(TdsType.FLOAT, "float", "double", "0.1", "1.7976931348623157E308"),
        type(TdsType.decimal(38, 0), "decimal(38,0)", "decimal(38,0)", "-" + "9".repeat(38)),
        type(
            TdsType.decimal(38, 38), "decimal(38,38)", "decimal(38,38)", "0." + "0".repeat(37) + 1),
        type(TdsType.MONEY, "money", "decimal(19,4)", "-922337203685477.5808", "12.5|12.5000"),
        type(TdsType.SMALLMONEY, "smallmoney", "decimal(10,4)", "214748.3647", "-0.0001"),
        type(TdsType.DATE, "date", "date", "0001-01-01", "1582-10-10", "9999-12-31"),
        type(TdsType.time(7), "time(7)", "string", "23:59:59.9999999", "00:00|00:00:00.0000000"),
        type(TdsType.time(0), "time(0)", "string", "08:15|08:15:00"),
        type(
            TdsType.SMALLDATETIME,
            "smalldatetime",
            "timestamp",
            "2079-06-06T23:59|2079-06-06T23:59:00|2079-06-06 23:59:00"),
        type(
            TdsType.DATETIME,
            "datetime",
            "timestamp",
            "1753-01-01T00:00|1753-01-01T00:00:00|1753-01-01 00:00:00.000",
            "2024-03-10T02:30:00.833|2024-03-10T02:30:00.833000|2024-03-10 02:30:00.833",
            "9999-12-31T23:59:59.997|9999-12-31T23:59:59.997000|9999-12-31 23:59:59.997"),
        type(
            TdsType.datetime2(7),
            "datetime2(7)",
            "timestamp",
            "0001-01-01T00:00|0001-01-01T00:00:00|0001-01-01 00:00:00.0000000",
            "1582-10-10T00:00|1582-10-10T00:00:00|1582-10-10 00:00:00.0000000",
            "2024-03-10T02:30|2024-03-10T02:30:00|2024-03-10 02:30:00.0000000",
            "9999-12-31T23:59:59.9999999|9999-12-31T23:59:59.999999|9999-12-31 23:59:59.9999999"),
        type(
            TdsType.datetimeoffset(3),
            "datetimeoffset(3)",
            "timestamptz",
            "0001-01-01T00:00Z|0001-01-01T00:00:00Z|0001-01-01 00:00:00.000 +00:00",
            "1500-03-01T01:00:00.5+14:00|1500-02-28T11:00:00.500000Z|1500-03-01 01:00:00.500 +14:00",
            "1582-10-25T00:00Z|1582-10-25T00:00:00Z|1582-10-25 00:00:00.000 +00:00",
            "1969-12-31T20:00:00.25-03:30|1969-12-31T23:30:00.250000Z|1969-12-31 20:00:00.250 -03:30",
            "9999-12-31T23:59:59.999Z|9999-12-31T23:59:59.999000Z|9999-12-31 23:59:59.999 +00:00"),
        type(TdsType.ROWVERSION, "rowversion", "long", "4294967297|4294967297|0x0000000100000001"),
        type(TdsType.binary(3), "binary(3)", "binary", "610062|YQBi|a\\u0000b"),
        type(TdsType.VARBINARY_MAX, "varbinary(max)", "binary", "", "e695b0|5pWw|数"),
        type(TdsType.IMAGE, "image", "binary", "", "6162|YWI=|ab"),
        type(TdsType.TEXT, "text", "string", "é ".repeat(5000), ""),
        type(TdsType.NTEXT, "ntext", "string", "数量\uFFFD", ""),
        type(TdsType.numeric(5, 2), "numeric(5,2)", "decimal(5,2)", "-999.99"),
        type(TdsType.character(5), "char(5)", "string", " é€  | é€", "     |"),
        type(TdsType.nchar(4), "nchar(4)", "string", "数量  |数量"),
        type(TdsType.varchar(9, CHINESE), "varchar(9)", "string", "数量 ", ""),
        type(TdsType.varchar(9, UTF8), "varchar(9)", "string", "数\uFFFD"),
        type(TdsType.NVARCHAR_MAX, "nvarchar(max)", "string", "数".repeat(9000), "\uFFFD", ""),
        type(TdsType.XML, "xml", "string", "<a>数</a>"),
        type(
            TdsType.UNIQUEIDENTIFIER,
            "uniqueidentifier",
            "string",
            "6F9619FF-8B86-D011-B42D-00C04FC964FF"),
        type(TdsType.clr("hierarchyid"), "hierarchyid", "string", "5ac0|0x5AC0"),
        type(TdsType.clr("geometry"), "geometry", "string", "00|0x00"),
        type(TdsType.clr("geography"), "geography", "string", "e610|0xE610"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource
  void types(TdsType wire, String sourceType, ColumnType type, List<String[]> values) {
    TdsReply reply = new TdsReply().column("v", wire).row((Object) null);
    values.forEach(value -> reply.row(value[0]));
    erp.answer(reply);
    try (SourceSession session = erp.session()) {
      assertThat(session.describe(QUERY))
          .containsExactly(
              new SourceColumn("v", sourceType, type, true, wire == TdsType.ROWVERSION));
    }
    boolean bare = type.toString().matches("boolean|integer|long|float|double");
    assertThat(erp.rows()).isEqualTo(json(values, 1, bare ? "" : "\""));
    assertThat(erp.rows(new SourceQuery(Responder.QUERY, null, Map.of("v", ColumnType.STRING))))
        .isEqualTo(json(values, 2, "\""));
  }

  @Test
  void timeFinerThanAMicrosecondIsCutAndCounted() {
    erp.answer(
        new TdsReply()
            .column("at", TdsType.datetime2(7))
            .column("sent", TdsType.datetimeoffset(7))
            .row("2026-03-01T08:15:00.1234567", "1969-12-31T23:59:59.9999999Z")
            .row("2026-03-01T08:15:00.1234560", "2026-03-01T08:15:00.0000001+08:00"));
    try (SourceSession session = erp.session()) {
      SourceRead read = session.read(QUERY);
      assertThat(RowJson.firstRows(read, 9).get(0))
          .contains("08:15:00.123456\"", "1969-12-31T23:59:59.999999Z");
      assertThat(read.losses())
          .containsExactly(
              new ValueLoss(ValueLoss.Kind.TIME_TRUNCATED, "at", 1),
              new ValueLoss(ValueLoss.Kind.TIME_TRUNCATED, "sent", 2));
    }
  }

  @Test
  void anEmptyResultKeepsItsColumnsAndTheirSpelling() {
    erp.answer(
        new TdsReply().notNullColumn("Order No.", TdsType.INT).column("数量]", TdsType.nvarchar(40)));
    try (SourceSession session = erp.session()) {
      SourceRead read = session.read(QUERY);
      assertThat(RowJson.firstRows(read, 9)).isEmpty();
      assertThat(read.sourceColumns())
          .containsExactly(
              new SourceColumn("Order No.", "int", ColumnType.INTEGER, false),
              new SourceColumn("数量]", "nvarchar(40)", ColumnType.STRING, true));
    }
  }

  @Test
  void aVariantIsTextWhateverTheRowBeforeItHeld() {
    erp.answer(
        new TdsReply()
            .column("v", TdsType.SQL_VARIANT)
            .row(TdsType.decimal(9, 8).inVariant("0.00000001"))
            .row(TdsType.nvarchar(9).inVariant("数量"))
            .row((Object) null)
            .row(TdsType.BIGINT.inVariant("9223372036854775807"))
            .row(TdsType.decimal(9, 2).inVariant("12.5"))
            .row(TdsType.INT.inVariant("-7")));
    assertThat(String.join("", erp.rows()).replace("\"v\":", "").replace("\"", ""))
        .isEqualTo("{0.00000001}{数量}{null}{9223372036854775807}{12.50}{-7}");
  }

  static Stream<Arguments> aValueThatWouldChangeFailsWithTheCastThatKeepsIt() {
    HexFormat hex = HexFormat.of();
    return Stream.of(
        arguments(TdsType.SQL_VARIANT, TdsType.datetimeoffset(7).inVariant("2026-03-01T08:15Z")),
        arguments(TdsType.SQL_VARIANT, TdsType.DATETIME.inVariant("2024-03-10T02:30")),
        arguments(TdsType.datetimeoffset(0), "1582-10-10T00:00Z"),
        arguments(TdsType.varchar(9, LATIN), hex.parseHex("8140")),
        arguments(TdsType.varchar(9, CHINESE), hex.parseHex("cafdc1")),
        arguments(TdsType.nvarchar(9), hex.parseHex("61003dd8")));
  }

  @ParameterizedTest
  @MethodSource
  void aValueThatWouldChangeFailsWithTheCastThatKeepsIt(TdsType type, Object value) {
    erp.answer(new TdsReply().column("odd one", type).row(value));
    CulvertException failure = erp.failure(VALUE_NOT_REPRESENTABLE);
    assertThat(failure).hasMessageContaining("\"odd one\"");
    assertThat(failure.failure().hint()).contains("CAST", "[odd one]");
  }

  @Test
  void aValueThatTheServerCutIsPastTheLimit() {
    erp.maxValueBytes = 1000;
    erp.answer(new TdsReply().column("note", TdsType.NVARCHAR_MAX).row("a".repeat(2004 / 2)));
    assertThat(erp.failure(LIMIT_EXCEEDED)).hasMessageContaining("\"note\"");
    assertThat(erp.server.requests()).anyMatch(sql -> sql.contains("SET TEXTSIZE 2004;"));
  }

  private static Arguments type(TdsType wire, String sourceType, String type, String... values) {
    List<String[]> parts = Arrays.stream(values).map(value -> value.split("\\|", -1)).toList();
    return arguments(wire, sourceType, ColumnType.parse(type), parts);
  }

  private static List<String> json(List<String[]> values, int part, String quote) {
    Stream<String> given =
        values.stream().map(v -> quote + v[Math.min(part, v.length - 1)] + quote);
    return Stream.concat(Stream.of("null"), given).map(value -> "{\"v\":" + value + "}").toList();
  }
}
