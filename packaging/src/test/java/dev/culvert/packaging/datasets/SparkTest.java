package dev.culvert.packaging.datasets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Locations;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.streams.Pipe;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/** Apache Spark, with Iceberg's own runtime, gets from the files what {@code export} gives. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(900)
@Tag("system")
class SparkTest {
  private static final String EDGES =
      """
      CREATE TABLE edge (id int, yes boolean, i int, l bigint, d9 numeric(9,2), d18 numeric(18,4),
        d38 numeric(38,10), f real, d float8, day date, ts timestamp, tz timestamptz, bin bytea, s text);
      INSERT INTO edge VALUES
        (0, true, -2147483648, -9223372036854775808, -9999999.99, -99999999999999.9999,
         -9999999999999999999999999999.9999999999, '-3.4028235e38', '-1.7976931348623157e308',
         '4713-01-01 BC', '4713-01-01 00:00 BC', '0001-12-31 23:59:59.999999Z BC', '', ''),
        (1, false, 2147483647, 9223372036854775807, 9999999.99, 99999999999999.9999,
         9999999999999999999999999999.9999999999, '1e-45', '5e-324',
         '5874897-12-31', '200000-01-01 00:00', '10000-01-01 00:00Z', '\\xff00ff', repeat(U&'\\+10FFFF', 70)),
        (2, true, 0, 0, 0, 0, 0, 'NaN', 'NaN',
         '1582-10-10', '2026-03-08 02:30', '1969-12-31 23:59:59.999999Z', '\\x00', repeat('工', 99) || 'z'),
        (3, false, -1, -1, -0.01, -0.0001, -0.0000000001, '-0', '-0',
         '0001-01-01', '1000-01-01 00:00:00.000001', '2026-11-01 05:30Z', '\\x80', U&'\\+01F600 ''x'' "y"\\000A'),
        (4, true, 7, 7, 12.5, 12.5, 12.5, 'Infinity', '-Infinity',
         'infinity', '-infinity', 'infinity', decode(repeat('ff', 300), 'hex'), U&'\\FFFD NULL '),
        (5, true, 8, 8, 1, 1, 1, 0.1, 0.1,
         '-infinity', 'infinity', '-infinity', '\\x7f', 'NULL');
      INSERT INTO edge (id) VALUES (6);
      """;

  private final Platform platform = Platform.on(Scratch.folder("spark").resolve("the data %41"));
  private final S3Server s3 = S3Server.shared();
  private final Plant plant = Plant.direct(platform, PostgresServer.shared());
  private final Client cli = plant.cli();
  private Spark spark;

  @BeforeAll
  void start() throws IOException {
    String endpoint = "http://127.0.0.1:" + s3.port();
    List<String> settings =
        Program.spread(
            documented("spark.sql."),
            documented("spark.hadoop."),
            "spark.sql.catalog.culvert.s3.endpoint=" + endpoint,
            "spark.sql.catalog.culvert.s3.path-style-access=true",
            "spark.hadoop.fs.s3a.endpoint=" + endpoint,
            "spark.hadoop.fs.s3a.endpoint.region=" + S3Server.REGION,
            "spark.hadoop.fs.s3a.path.style.access=true",
            "spark.hadoop.fs.s3a.aws.credentials.provider="
                + "software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider");
    Map<String, String> variables = new HashMap<>(s3.environment());
    // S3Proxy refuses the header by which the SDK asks for a checksum.
    variables.put("AWS_RESPONSE_CHECKSUM_VALIDATION", "when_required");
    variables.put("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required");
    variables.put("CULVERT_TOKEN", cli.token());
    spark = new Spark(settings, variables);
    plant.sql(EDGES);
  }

  @AfterAll
  void stop() {
    spark.close();
    plant.close();
    platform.close();
  }

  /** The lines of the manual's page that start so, as they would be for this platform. */
  private List<String> documented(String start) throws IOException {
    return Files.readAllLines(Path.of("../docs/how-to/outside-engines.md")).stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.replace("https://culvert.example.com", cli.url()))
        .map(line -> line.replace(".plant.", ".`" + cli.ontology() + "`."))
        .toList();
  }

  private void assertReads(String dataset) {
    spark.assertReads(cli, "culvert", dataset);
  }

  private String table(String dataset) {
    return "culvert.`%s`.`%s`".formatted(cli.ontology(), dataset);
  }

  private int files(String dataset, String kind) {
    return spark.sql("SELECT file_path FROM " + table(dataset) + "." + kind).path("rows").size();
  }

  @Test
  void theManualsQuery() throws IOException {
    plant.load("work-orders", "SELECT 'released' AS status FROM edge");
    assertThat(spark.sql(documented("SELECT ").get(0)).path("rows"))
        .hasToString("[[\"released\",\"7\"]]");
  }

  @Test
  void everyTypesEdgesInAFileEach() {
    plant.sql("CREATE TABLE apart (LIKE edge)");
    plant.load("apart", "SELECT * FROM apart", "primaryKey", List.of("id"));
    assertReads("apart");
    for (int id = 0; id < 7; id++) {
      plant.sql("INSERT INTO apart SELECT * FROM edge WHERE id = " + id);
      plant.execute("apart");
    }
    assertThat(files("apart", "data_files")).isEqualTo(7);
    assertReads("apart");
    assertThat(spark.wrongWhenPushedDown(cli, "apart", 6)).isEmpty();
  }

  @Test
  void theCheckOfFiltersFindsBoundsThatAreWrong() throws IOException {
    plant.sql("CREATE TABLE pair AS SELECT 1 AS n");
    plant.load("pair", "SELECT * FROM pair");
    plant.sql("INSERT INTO pair VALUES (2)");
    plant.execute("pair");
    List<Path> files =
        spark
            .sql("SELECT file_path FROM " + table("pair") + ".data_files")
            .path("rows")
            .valueStream()
            .map(row -> Locations.onDisk(row.get(0).asText()))
            .toList();
    assertThat(files).hasSize(2);
    assertThat(spark.wrongWhenPushedDown(cli, "pair", 2)).isEmpty();

    // The table keeps its rows, but each file's bounds are now the other's.
    byte[] first = Files.readAllBytes(files.get(0));
    Files.write(files.get(0), Files.readAllBytes(files.get(1)));
    Files.write(files.get(1), first);
    assertThat(spark.wrongWhenPushedDown(cli, "pair", 2))
        .anyMatch(it -> it.endsWith("finds 0 of 1 rows"));
  }

  @Test
  void everyTypesEdgesInDictionariesAndManyRowGroups() {
    plant.sql(
        "CREATE TABLE many AS SELECT n, edge.* FROM generate_series(1, 9000) n JOIN edge ON id = n % 7");
    plant.load("many", "SELECT * FROM many ORDER BY n", "primaryKey", List.of("n"));
    assertReads("many");
    plant.sql("DELETE FROM many WHERE n % 11 = 0; UPDATE many SET s = n WHERE n % 13 = 0");
    plant.execute("many");
    assertThat(files("many", "delete_files")).isPositive();
    assertReads("many");
    assertThat(spark.wrongWhenPushedDown(cli, "many", 4)).isEmpty();
  }

  @Test
  void appendsUpdatesReconciliationCompactionAndExpiry() throws Exception {
    plant.sql(
        "CREATE TABLE move AS SELECT n AS id, n AS version, 'new' AS state FROM generate_series(1, 100) n");
    plant.load(
        "moves",
        "SELECT * FROM move WHERE version > ?",
        "importMode",
        "APPEND",
        "primaryKey",
        List.of("id"),
        "incremental",
        Map.of("column", "version", "initialValue", 0));
    for (int round = 1; round <= 10; round++) {
      plant.sql("INSERT INTO move VALUES (100 + %d, 100 + %<d, 'added')".formatted(round));
      if (round > 1) {
        plant.sql("UPDATE move SET state = 'changed' WHERE id IN (%d, 99 + %<d)".formatted(round));
      }
      plant.execute("moves");
    }
    assertThat(files("moves", "data_files")).as("compacted").isLessThan(8);
    plant.execute("moves");
    plant.sql("DELETE FROM move WHERE id BETWEEN 20 AND 90");
    plant.execute("moves", "--reconcile", "--force");
    assertThat(cli.json("datasets transactions moves").findValuesAsText("type"))
        .contains("SNAPSHOT", "APPEND", "UPDATE");
    spark.assertReadsHistory(cli, "moves");

    String first =
        cli.json("datasets transactions moves").get(12).path("metadataLocation").asText();
    age(cli.json("datasets show moves").path("rid").asText());
    plant.admin().json("storage sweep");
    assertThat(Locations.onDisk(first)).doesNotExist();
    assertThat(cli.json("datasets transactions moves")).hasSize(1);
    assertReads("moves");
    assertThat(spark.wrongWhenPushedDown(cli, "moves", 2)).isEmpty();
  }

  private void age(String rid) throws Exception {
    try (Connection store = DriverManager.getConnection(platform.storeUrl());
        Statement sql = store.createStatement()) {
      sql.execute(
          """
          UPDATE dataset_transaction SET committed_at = committed_at - interval '60 days'
          WHERE dataset_rid = '%s'
          """
              .formatted(rid));
    }
  }

  @Test
  void rowsWithoutAKeyKeepTheirNumberAsColumnsChange() {
    plant.sql(
        "CREATE TABLE bag AS SELECT n % 3 AS n, 0.1::real AS f, 1.5::numeric(4,1) AS d FROM generate_series(1, 30) n");
    plant.load("bag", "SELECT * FROM bag", "allowSchemaChanges", true);
    for (String change :
        List.of(
            "DELETE FROM bag WHERE ctid IN (SELECT ctid FROM bag LIMIT 4)",
            "INSERT INTO bag SELECT * FROM bag LIMIT 5",
            "ALTER TABLE bag ADD note text; UPDATE bag SET note = 'x' WHERE n = 1",
            "ALTER TABLE bag ALTER n TYPE bigint, ALTER f TYPE float8, ALTER d TYPE numeric(30,3)",
            "ALTER TABLE bag DROP note, ALTER n TYPE text",
            "ALTER TABLE bag ADD note int DEFAULT 4",
            "DELETE FROM bag",
            "INSERT INTO bag (n) VALUES ('again')")) {
      plant.sql(change);
      plant.execute("bag");
      assertReads("bag");
    }
  }

  @Test
  void awkwardNames() {
    plant.sql(
        """
        CREATE TABLE odd ("a.b", "Qty Done (%)", "`", "\"\"", "数量", c1, "1", "select", file_path, pos) AS
        SELECT n, -n, 2 * n, 3 * n, 4 * n, 5 * n, 6 * n, 7 * n, 'f' || n, 8 * n FROM generate_series(1, 10) n
        """);
    plant.load("Lager.Süd", "SELECT * FROM odd");
    plant.sql("DELETE FROM odd WHERE pos = 16");
    plant.execute("Lager.Süd");
    assertReads("Lager.Süd");
    assertThat(spark.wrongWhenPushedDown(cli, "Lager.Süd", 1)).isEmpty();

    plant.load("reserved", "SELECT pos AS _deleted FROM odd");
    assertThat(spark.refusal("SELECT * FROM " + table("reserved"))).contains("names reserved");
  }

  @Test
  void aTransformsOutputAndAStreamsDataset() throws IOException {
    plant.sql("CREATE TABLE sale AS SELECT n, n % 9 AS item FROM generate_series(1, 50) n");
    plant.load("sales", "SELECT * FROM sale", "primaryKey", List.of("n"));
    cli.put(
        "transforms put",
        """
        apiName: totals
        inputs: {sales: {dataset: sales, key: [item]}}
        sql: SELECT item, sum(n) AS total, avg(n) AS mean, sum(n * 0.25) AS due FROM sales GROUP BY item
        incremental: {semanticVersion: 1, output: mergeAndReplace, key: [item]}
        """);
    cli.json("transforms build totals --wait");
    plant.sql("DELETE FROM sale WHERE item = 3 OR n = 1");
    plant.execute("sales");
    assertThat(cli.json("datasets transactions totals")).hasSize(2);
    spark.assertReadsHistory(cli, "totals");

    Pipe pipe = new Pipe(cli, "reports", "k", "--dataset", "reported");
    String rows = "{\"k\": 1, \"q\": 1.50, \"ok\": true}\n{\"k\": 2, \"more\": {\"a\": [1]}}\n";
    pipe.program().input(rows).run().succeeded();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> cli.json("datasets show reported").path("rows").asInt() == 2);
    assertReads("reported");
  }

  @Test
  void sparkCanNeitherWriteNorCleanUp() throws IOException {
    plant.load("kept", "SELECT id FROM edge", "primaryKey", List.of("id"));
    plant.load("kept", "SELECT id FROM edge WHERE id > 0", "primaryKey", List.of("id"));
    JsonNode shown = cli.json("datasets show kept");
    Path folder = Locations.onDisk(shown.path("metadataLocation").asText()).getParent().getParent();
    List<Path> before = filesIn(folder);
    for (String write :
        List.of(
            "INSERT INTO %s VALUES (9)",
            "ALTER TABLE %s ADD COLUMN more int",
            "CREATE TABLE culvert.`" + cli.ontology() + "`.copy USING iceberg AS SELECT * FROM %s",
            "DROP TABLE %s",
            "DROP TABLE %s PURGE")) {
      assertThat(spark.refusal(write.formatted(table("kept"))))
          .containsAnyOf("catalog is read-only", "GC is disabled");
    }
    // These delete files with no commit that the catalog could refuse.
    for (String cleaning :
        List.of(
            "CALL culvert.system.remove_orphan_files('%s')",
            "CALL culvert.system.expire_snapshots('%s')")) {
      assertThat(spark.refusal(cleaning.formatted(table("kept")))).contains("GC is disabled");
    }
    assertThat(filesIn(folder)).isEqualTo(before);
    spark.assertReadsHistory(cli, "kept");
  }

  /** It comes last, and so reads all that the others have left. */
  @Test
  @Order(Integer.MAX_VALUE)
  void afterAMoveToS3AndFurtherWritesThere() throws IOException {
    plant.sql("CREATE TABLE stock AS SELECT n AS id, n AS qty FROM generate_series(1, 100) n");
    plant.load("stock", "SELECT * FROM stock", "primaryKey", List.of("id"));
    changeStock(1);
    changeStock(2);

    String bucket = s3.newBucket() + "/moved";
    platform.close();
    s3.upload(platform.data().resolve("datasets"), bucket);
    Files.move(platform.data().resolve("datasets"), platform.home().resolve("out of reach"));
    platform.restartWith(s3.environment(), "--storage", bucket);
    for (JsonNode dataset : cli.json("datasets list")) {
      assertThat(dataset.path("metadataLocation").asText()).startsWith(bucket);
      if (!dataset.path("apiName").asText().equals("reserved")) {
        assertReads(dataset.path("apiName").asText());
      }
    }

    IntStream.rangeClosed(3, 9).forEach(this::changeStock);
    assertThat(files("stock", "data_files")).as("compacted").isLessThan(8);
    assertReads("stock");
    spark.assertReadsHistory(cli, "stock");
    assertThat(spark.wrongWhenPushedDown(cli, "stock", 2)).isEmpty();
  }

  private void changeStock(int id) {
    plant.sql("UPDATE stock SET qty = -qty WHERE id = " + id);
    plant.execute("stock");
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.sorted().toList();
    }
  }
}
