package dev.culvert.worker.sources.postgresql;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.ColumnChecks;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.TypeChecks;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The JDBC path passes the checks that binary COPY passes, and gives the same rows. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CopyAndCursorTest implements TypeChecks, ColumnChecks {
  private final SourceFixture erp =
      new PostgresFixture() {
        @Override
        public String url() {
          return super.url() + "?binaryTransfer=false";
        }
      };
  private final SourceConfig byCopy =
      erp.source(erp.url().replace("false", "true"), USER, PASSWORD, erp.server.port());

  @Override
  public SourceFixture erp() {
    return erp;
  }

  @Test
  void onlyOnePathUsesCopy() {
    SourceQuery statement = new SourceQuery("SELECT left(current_query(), 4) AS v");

    assertThat(SourceFixture.read(byCopy, statement)).containsExactly(List.of("COPY"));
    assertThat(SourceFixture.read(erp.source(), statement)).containsExactly(List.of("SELE"));
  }

  @Test
  void randomRowsAreTheSameOnBothPaths() {
    erp.sql(
        """
        SELECT setseed(0.42);
        CREATE TABLE noise AS SELECT n,
          nullif(random() < 0.5, random() < 0.1) AS flag,
          ((random() - 0.5) * 1.8e19)::bigint AS whole,
          ((random() - 0.5) * 10 ^ (random() * 60 - 30))::real AS single,
          (random() - 0.5) * 10 ^ (random() * 600 - 300) AS double,
          ((random() - 0.5) * 1e12)::numeric(15,2) AS amount,
          date '2000-01-01' + (random() * 5e6 - 2.4e6)::integer AS day,
          timestamp '2000-01-01' + (random() * 4e11 - 2e11) * interval '1 second' AS wall,
          timestamptz '2000-01-01' + (random() * 4e11 - 2e11) * interval '1 second' AS moment,
          left(chr(19968 + n) || md5(random()::text), n % 12)::char(12) AS padded,
          decode(md5(random()::text), 'hex') AS bytes
        FROM generate_series(1, 10000) n
        """);
    SourceQuery query = new SourceQuery("SELECT * FROM noise ORDER BY n");

    assertThat(SourceFixture.read(byCopy, query))
        .hasSize(10_000)
        .isEqualTo(SourceFixture.read(erp.source(), query));
  }

  @Test
  void decimalsOfEveryScaleAndSizeKeepTheirDigits() {
    Random random = new Random(4);
    List<List<String>> rows = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (int row = 0; row < 200; row++) {
      List<String> texts = new ArrayList<>();
      List<String> casts = new ArrayList<>();
      for (int scale = 0; scale <= 38; scale++) {
        BigInteger digits = new BigInteger(random.nextInt(127), random);
        BigInteger zeros = BigInteger.TEN.pow(random.nextBoolean() ? random.nextInt(20) : 0);
        BigDecimal number = new BigDecimal(digits.subtract(digits.mod(zeros)), scale);
        texts.add((random.nextBoolean() ? number : number.negate()).toPlainString());
        casts.add("'" + texts.get(scale) + "'::numeric(38," + scale + ")");
      }
      rows.add(texts);
      values.add(casts.stream().collect(joining(",", "(", ")")));
    }
    SourceQuery query =
        new SourceQuery("SELECT * FROM (VALUES " + String.join(",", values) + ") v");

    assertThat(SourceFixture.read(byCopy, query)).isEqualTo(rows);
    assertThat(SourceFixture.read(erp.source(), query)).isEqualTo(rows);
  }

  @Test
  void whatDoesNotFitFailsHereToo() {
    for (String value : List.of("'NaN'::numeric(10,2)", "'294276-01-01'::timestamp")) {
      assertThat(SourceFixture.failure(() -> erp.read("SELECT " + value + " AS v")).code())
          .isEqualTo(ErrorCode.VALUE_NOT_REPRESENTABLE);
    }
  }

  @Test
  void aFetchOfUnexpectedlyLargeRowsIsRefusedBeforeItFillsTheHeap() {
    SourceQuery growing =
        new SourceQuery(
            "SELECT repeat('x', CASE WHEN n > 6000 THEN 60000 ELSE 1 END) AS v FROM generate_series(1, 6300) n");
    SessionOptions small = new SessionOptions("small", Duration.ofMinutes(3), 10, 70_000);
    try (SourceSession copy = SourceFixture.open(byCopy, small);
        SourceSession cursor = SourceFixture.open(erp.source(), small)) {
      assertThat(SourceFixture.texts(copy.read(growing))).hasSize(6300);
      assertThat(SourceFixture.failure(() -> SourceFixture.texts(cursor.read(growing))).code())
          .isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }
  }
}
