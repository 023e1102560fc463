package dev.culvert.worker.sources.postgresql;

import static dev.culvert.fuzz.Target.unlessRefused;
import static dev.culvert.store.errors.ErrorCode.LIMIT_EXCEEDED;
import static dev.culvert.store.errors.ErrorCode.SOURCE_QUERY_FAILED;
import static dev.culvert.store.errors.ErrorCode.VALUE_NOT_REPRESENTABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.reflect.Reflection;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.fuzz.Target;
import dev.culvert.fuzz.Trickle;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.values.ValueSink;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.copy.CopyOut;
import org.postgresql.util.ByteConverter;

/**
 * Binary COPY gives the same rows however it is cut into reads, or a declared error. A numeric that
 * the driver wrote is read exactly, or refused if it does not fit its column.
 */
public final class BinaryCopyTarget implements Target {
  private static final SessionOptions OPTIONS = new SessionOptions("x", Duration.ZERO, 9, 1 << 20);
  private static final List<PostgresWireType> TYPES =
      List.of(
          PostgresWireType.BOOL,
          PostgresWireType.NUMERIC,
          PostgresWireType.PADDED_TEXT,
          PostgresWireType.TIMESTAMP);
  private static final List<Column> COLUMNS =
      Stream.of("boolean", "decimal(38,5)", "string", "timestamp")
          .map(type -> new Column(type, ColumnType.parse(type)))
          .toList();

  /** A driver that has nothing more to read. */
  private final CopyOut driver = Reflection.newProxy(CopyOut.class, (proxy, method, args) -> null);

  @Override
  public void check(byte[] input) throws SQLException {
    assertThat(rows(new Trickle(input))).isEqualTo(rows(new ByteArrayInputStream(input)));
    if (input.length > 3) {
      checkNumeric(input);
    }
  }

  private List<String> rows(InputStream in) throws SQLException {
    // Only the driver's reads wait for room.
    CopyRows copy = new CopyRows(driver, new BackendMessages(in, OPTIONS, null), TYPES);
    List<String> rows = new ArrayList<>();
    while (true) {
      RowBatch batch = new RowBatch(COLUMNS, 1);
      try {
        if (!copy.next(sinks(batch))) {
          rows.add("the end");
          return rows;
        }
      } catch (CulvertException e) {
        assertThat(e.code()).isIn(SOURCE_QUERY_FAILED, VALUE_NOT_REPRESENTABLE, LIMIT_EXCEEDED);
        return rows;
      }
      for (int i = 0; i < COLUMNS.size(); i++) {
        rows.add(HexFormat.of().formatHex(batch.column(i).bytes()));
      }
    }
  }

  private static void checkNumeric(byte[] input) {
    int precision = 1 + (input[0] & 0xFF) % 38;
    int scale = (input[1] & 0xFF) % (precision + 1);
    BigInteger digits = new BigInteger(input, 3, Math.min(17, input.length - 3));
    BigDecimal number = new BigDecimal(digits, (input[2] & 0xFF) % (scale + 1));
    ColumnType type = ColumnType.parse("decimal(%s,%s)".formatted(precision, scale));
    RowBatch batch = new RowBatch(List.of(new Column("n", type)), 1);

    Optional<Object> read =
        unlessRefused(
            () -> {
              BinaryNumeric.decode(ByteConverter.numeric(number), 0, sinks(batch)[0]);
              return batch.column(0).get(0);
            },
            VALUE_NOT_REPRESENTABLE);

    assertThat(read)
        .as("%s in %s", number, type)
        .isEqualTo(Optional.of(number.setScale(scale)).filter(it -> it.precision() <= precision));
  }

  private static ValueSink[] sinks(RowBatch batch) {
    return IntStream.range(0, batch.columns().size())
        .mapToObj(i -> new ValueSink(batch.column(i), OPTIONS.maxValueBytes()))
        .toArray(ValueSink[]::new);
  }

  @Override
  public List<byte[]> seeds() {
    byte[] header = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);
    byte[] row =
        Bytes.concat(
            new byte[] {0, 4},
            value(new byte[] {1}),
            value(ByteConverter.numeric(new BigDecimal("-12345678901234567890123.456"))),
            value("text  ".getBytes(ISO_8859_1)),
            value(new byte[8]));
    byte[] nulls = HexFormat.of().parseHex("0004" + "ff".repeat(16));
    return List.of(
        Bytes.concat(
            message(Bytes.concat(header, row)),
            message(nulls),
            message(row),
            message(new byte[] {-1, -1})),
        HexFormat.of().parseHex("250905" + "0123456789abcdef01234567"));
  }

  private static byte[] value(byte[] bytes) {
    return Bytes.concat(Ints.toByteArray(bytes.length), bytes);
  }

  private static byte[] message(byte[] body) {
    return Bytes.concat(new byte[] {'d'}, Ints.toByteArray(4 + body.length), body);
  }
}
