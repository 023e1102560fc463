package dev.culvert.testing.tds;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A SQL Server type as MS-TDS sections 2.2.5.4 to 2.2.5.6 put it on the wire. Values are given as
 * text: numbers and ISO 8601 as usual, binary in hexadecimal. A {@code byte[]} is sent as it is.
 */
public final class TdsType {
  private static final int ROWVERSION_USER_TYPE = 0x50;
  private static final int UNLIMITED = 0xFFFF;

  public static final TdsType BIT = fixed(0x68, 1, text -> whole(text, 1));
  public static final TdsType TINYINT = fixed(0x26, 1, text -> whole(text, 1));
  public static final TdsType SMALLINT = fixed(0x26, 2, text -> whole(text, 2));
  public static final TdsType INT = fixed(0x26, 4, text -> whole(text, 4));
  public static final TdsType BIGINT = fixed(0x26, 8, text -> whole(text, 8));
  public static final TdsType REAL =
      fixed(0x6D, 4, text -> number(Float.floatToIntBits(Float.parseFloat(text)), 4));
  public static final TdsType FLOAT =
      fixed(0x6D, 8, text -> number(Double.doubleToLongBits(Double.parseDouble(text)), 8));
  public static final TdsType SMALLMONEY = fixed(0x6E, 4, text -> number(tenThousandths(text), 4));
  public static final TdsType MONEY = fixed(0x6E, 8, TdsType::money);
  public static final TdsType SMALLDATETIME = fixed(0x6F, 4, TdsTimes::smallDatetime);
  public static final TdsType DATETIME = fixed(0x6F, 8, TdsTimes::datetime);
  public static final TdsType UNIQUEIDENTIFIER = fixed(0x24, 16, TdsType::guid);
  public static final TdsType DATE =
      new TdsType(
          new TdsBytes().octets(0x28), Framing.BYTE, text -> TdsTimes.days(LocalDate.parse(text)));
  public static final TdsType ROWVERSION =
      new TdsType(
          new TdsBytes().octets(0xAD).number(8, 2),
          Framing.SHORT,
          text -> ByteBuffer.allocate(8).putLong(Long.parseUnsignedLong(text)).array(),
          ROWVERSION_USER_TYPE);
  public static final TdsType VARBINARY_MAX =
      new TdsType(new TdsBytes().octets(0xA5).number(UNLIMITED, 2), Framing.CHUNKS, TdsType::hex);
  public static final TdsType NVARCHAR_MAX = characters(0xE7, UNLIMITED, Collation.LATIN, UTF_16LE);
  public static final TdsType XML =
      new TdsType(new TdsBytes().octets(0xF1, 0), Framing.CHUNKS, text -> text.getBytes(UTF_16LE));

  public static final TdsType IMAGE = legacy(0x22, "", TdsType::hex);
  public static final TdsType TEXT =
      legacy(0x23, Collation.LATIN.hex, text -> text.getBytes(Collation.LATIN.charset));
  public static final TdsType NTEXT =
      legacy(0x63, Collation.LATIN.hex, text -> text.getBytes(UTF_16LE));

  /** Takes the values that {@link #inVariant} makes. */
  public static final TdsType SQL_VARIANT =
      new TdsType(new TdsBytes().octets(0x62).number(8016, 4), Framing.LONG, TdsType::hex);

  final byte[] info;
  final int userType;
  private final Framing framing;
  private final Function<String, byte[]> encoder;

  /** A collation, which gives {@code char} and {@code varchar} their code page. */
  public enum Collation {
    LATIN("0904D00034", Charset.forName("windows-1252")),
    CHINESE("0408D00000", Charset.forName("GBK")),
    UTF8("0904D02400", UTF_8);

    private final String hex;
    private final Charset charset;

    Collation(String hex, Charset charset) {
      this.hex = hex;
      this.charset = charset;
    }
  }

  /** How a value's length is given. */
  private enum Framing {
    BYTE,
    SHORT,
    LONG,
    POINTER,
    CHUNKS
  }

  private TdsType(TdsBytes info, Framing framing, Function<String, byte[]> encoder) {
    this(info, framing, encoder, 0);
  }

  private TdsType(TdsBytes info, Framing framing, Function<String, byte[]> encoder, int userType) {
    this.info = info.toArray();
    this.framing = framing;
    this.encoder = encoder;
    this.userType = userType;
  }

  public static TdsType decimal(int precision, int scale) {
    return exact(0x6A, precision, scale);
  }

  public static TdsType numeric(int precision, int scale) {
    return exact(0x6C, precision, scale);
  }

  private static TdsType exact(int code, int precision, int scale) {
    return new TdsType(
        new TdsBytes().octets(code, 17, precision, scale),
        Framing.BYTE,
        text -> {
          BigInteger digits = new BigDecimal(text).setScale(scale).unscaledValue();
          return new TdsBytes()
              .octets(digits.signum() < 0 ? 0 : 1)
              .number(digits.abs().longValue(), 8)
              .number(digits.abs().shiftRight(64).longValue(), 8)
              .toArray();
        });
  }

  public static TdsType time(int scale) {
    return scaled(0x29, scale, text -> TdsTimes.ticks(LocalTime.parse(text), scale).toArray());
  }

  public static TdsType datetime2(int scale) {
    return scaled(
        0x2A, scale, text -> TdsTimes.dateAndTime(LocalDateTime.parse(text), scale).toArray());
  }

  public static TdsType datetimeoffset(int scale) {
    return scaled(0x2B, scale, text -> TdsTimes.withOffset(OffsetDateTime.parse(text), scale));
  }

  public static TdsType character(int length) {
    return characters(0xAF, length, Collation.LATIN, Collation.LATIN.charset);
  }

  public static TdsType varchar(int length, Collation collation) {
    return characters(0xA7, length, collation, collation.charset);
  }

  public static TdsType nchar(int length) {
    return characters(0xEF, 2 * length, Collation.LATIN, UTF_16LE);
  }

  public static TdsType nvarchar(int length) {
    return characters(0xE7, 2 * length, Collation.LATIN, UTF_16LE);
  }

  public static TdsType binary(int length) {
    return new TdsType(new TdsBytes().octets(0xAD).number(length, 2), Framing.SHORT, TdsType::hex);
  }

  /** A CLR type, such as {@code hierarchyid}. */
  public static TdsType clr(String name) {
    TdsBytes info = new TdsBytes().octets(0xF0).number(UNLIMITED, 2);
    info.text("erp", 1).text("sys", 1).text(name, 1).text("Microsoft.SqlServer.Types", 2);
    return new TdsType(info, Framing.CHUNKS, TdsType::hex);
  }

  /** This type's value inside a {@code sql_variant}: base type, properties, then the value. */
  public byte[] inVariant(String text) {
    TdsBytes variant = new TdsBytes();
    switch (info[0] & 0xFF) {
      case 0x26 -> variant.octets(info[1] == 8 ? 0x7F : 0x38, 0);
      case 0x6F -> variant.octets(0x3D, 0);
      case 0x6A -> variant.octets(0x6A, 2, info[2], info[3]);
      case 0x2A, 0x2B -> variant.octets(info[0], 1, info[1]);
      case 0xE7 -> variant.octets(0xE7, 7).raw(hex(Collation.LATIN.hex)).octets(info[1], info[2]);
      default -> throw new IllegalArgumentException("No variant form is written for this type");
    }
    return variant.raw(encoder.apply(text)).toArray();
  }

  void write(TdsBytes row, @Nullable Object value) {
    if (value == null) {
      switch (framing) {
        case BYTE, POINTER -> row.number(0, 1);
        case SHORT -> row.number(-1, 2);
        case LONG -> row.number(0, 4);
        case CHUNKS -> row.number(-1, 8);
      }
      return;
    }
    byte[] bytes = value instanceof byte[] raw ? raw : encoder.apply(value.toString());
    switch (framing) {
      case BYTE -> row.counted(bytes, 1);
      case SHORT -> row.counted(bytes, 2);
      case LONG -> row.counted(bytes, 4);
      case POINTER -> row.counted(new byte[16], 1).number(0, 8).counted(bytes, 4);
      // A chunk of no bytes ends the value.
      case CHUNKS ->
          row.number(bytes.length, 8).counted(bytes, 4).number(0, bytes.length > 0 ? 4 : 0);
    }
  }

  private static TdsType fixed(int code, int width, Function<String, byte[]> encoder) {
    return new TdsType(new TdsBytes().octets(code, width), Framing.BYTE, encoder);
  }

  /** These name their table, and send a text pointer and a timestamp before each value. */
  private static TdsType legacy(int code, String collation, Function<String, byte[]> encoder) {
    TdsBytes info = new TdsBytes().octets(code).number(Integer.MAX_VALUE, 4).raw(hex(collation));
    return new TdsType(info.octets(1).text("sample", 2), Framing.POINTER, encoder);
  }

  private static TdsType scaled(int code, int scale, Function<String, byte[]> encoder) {
    return new TdsType(new TdsBytes().octets(code, scale), Framing.BYTE, encoder);
  }

  private static TdsType characters(int code, int bytes, Collation collation, Charset charset) {
    return new TdsType(
        new TdsBytes().octets(code).number(bytes, 2).raw(hex(collation.hex)),
        bytes == UNLIMITED ? Framing.CHUNKS : Framing.SHORT,
        text -> text.getBytes(charset));
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text);
  }

  private static byte[] number(long value, int width) {
    return new TdsBytes().number(value, width).toArray();
  }

  private static byte[] whole(String text, int width) {
    return number(Long.parseLong(text), width);
  }

  private static long tenThousandths(String text) {
    return new BigDecimal(text).movePointRight(4).longValueExact();
  }

  /** The more significant half comes first. */
  private static byte[] money(String text) {
    long value = tenThousandths(text);
    return new TdsBytes().number(value >> 32, 4).number(value, 4).toArray();
  }

  /** The first three groups are little-endian numbers. */
  private static byte[] guid(String text) {
    String[] groups = text.split("-", -1);
    TdsBytes bytes = new TdsBytes();
    for (int i = 0; i < 3; i++) {
      bytes.number(Long.parseLong(groups[i], 16), groups[i].length() / 2);
    }
    return bytes.raw(hex(groups[3] + groups[4])).toArray();
  }
}
