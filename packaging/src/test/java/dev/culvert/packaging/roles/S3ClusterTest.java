package dev.culvert.packaging.roles;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Node;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server and a worker that share S3 and no disk, and keep no idle copy of any file. */
@Tag("system")
class S3ClusterTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final S3Server S3 = S3Server.shared();
  private static final FaultProxy LINK = new FaultProxy(S3.port());
  private static Cluster cluster;

  private final Plant plant = Plant.direct(cluster, PostgresServer.shared());
  private final Client cli = plant.cli();

  @BeforeAll
  static void start() {
    cluster =
        Cluster.of(1, 0, 1)
            .storage(S3.newBucket() + "/culvert")
            .env(S3.environment(LINK.port()))
            .flags("--storage-cache-bytes", 0)
            .start();
  }

  @AfterAll
  static void stop() {
    cluster.close();
    LINK.close();
  }

  @AfterEach
  void heal() {
    LINK.heal();
    plant.close();
  }

  @Test
  void rowsFlowFromImportsThroughATransformToObjectsAndQueries() throws IOException {
    plant.sql(
        """
        CREATE TABLE move (id int PRIMARY KEY, item text, qty int, seen int);
        INSERT INTO move VALUES (1, 'bolt', 5, 1), (2, 'bolt', 2, 1), (3, 'nut', 1, 1)
        """);
    cli.put(
        "connectivity import erp",
        """
        apiName: moves
        importMode: APPEND
        query: SELECT * FROM move WHERE seen > ?
        primaryKey: [id]
        incremental: {column: seen, initialValue: 0}
        """);
    assertCounts(plant.execute("moves"), 3, 0, 0);
    cli.put(
        "transforms put",
        """
        apiName: balance
        inputs:
          moves: {dataset: moves, key: [item]}
        sql: SELECT item, sum(qty)::BIGINT AS qty FROM moves GROUP BY item
        incremental: {semanticVersion: 1, output: mergeAndReplace, key: [item]}
        """);
    cli.json("transforms build balance --wait");
    cli.put(
        "object-types put",
        """
        apiName: Stock
        primaryKey: item
        properties: {item: {type: string}, qty: {type: long}}
        datasources:
          - {type: dataset, dataset: balance, propertyMapping: {item: item, qty: qty}}
        """,
        "--wait");

    plant.sql(
        "UPDATE move SET qty = 30, seen = 2 WHERE id = 2; INSERT INTO move VALUES (4, 'nut', 6, 2)");
    assertCounts(plant.execute("moves"), 1, 1, 0);
    cli.json("transforms build balance --wait");

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> assertThat(sql("SELECT qty FROM Stock ORDER BY item")).containsExactly(35, 7));
    assertThat(sql("SELECT count(*), max(qty) FROM moves")).containsExactly(4, 30);
    assertThat(plant.rows("moves"))
        .map(row -> row.path("qty").asInt())
        .containsExactlyInAnyOrder(5, 30, 1, 6);
    assertThat(S3.path(locationOf("moves"))).isRegularFile();
    for (Node node : cluster.nodes()) {
      assertThat(node.data().resolve("datasets")).satisfies(S3ClusterTest::holdsNoFile);
      await().atMost(PATIENCE).untilAsserted(() -> holdsNoFile(node.data().resolve("tmp")));
      List<ProcessHandle> queries = node.daemon().process().children().toList();
      assertThat(queries).isNotEmpty();
      for (ProcessHandle query : queries) {
        assertThat(Files.readString(Path.of("/proc/" + query.pid() + "/environ")))
            .doesNotContain("AWS_");
      }
    }
  }

  @Test
  void aBuildWaitsOutAnOutageOfS3AndCommitsOnce() {
    plant.load("one", "SELECT 1 AS n");
    plant.define("one", "SELECT 2 AS n");
    LINK.refuse();
    LINK.cut();

    JsonNode refusal = cli.error("datasets export one");
    assertThat(refusal.path("code").asText()).isEqualTo("UNAVAILABLE");
    assertThat(refusal.path("message").asText()).contains(cluster.storage());
    String build = cli.json("connectivity execute erp one").path("rid").asText();
    await()
        .atMost(PATIENCE)
        .until(() -> cli.json("builds show", build).at("/progress").toString().contains("retry"));
    LINK.heal();

    await().atMost(PATIENCE).until(() -> cli.json("datasets transactions one").size() == 2);
    assertThat(plant.rows("one")).map(JsonNode::toString).containsExactly("{\"n\":2}");
    assertThat(cli.json("builds show", build).path("status").asText()).isEqualTo("SUCCEEDED");
  }

  @Test
  void theAdminAloneGivesAnOntologyABucketOfItsOwn() {
    Client admin = plant.admin();
    String own = S3.newBucket();
    plant.load("before", "SELECT 1 AS n");

    assertThat(cli.error("storage set", own).path("code").asText()).isEqualTo("FORBIDDEN");
    assertThat(admin.error("storage set s3://no-such-bucket").path("message").asText())
        .contains("does not exist");
    assertThat(admin.error("storage set", cluster.storage() + "/inner").path("code").asText())
        .isEqualTo("CONFLICT");
    assertThat(admin.json("storage set", own).at("/elsewhere/0/dataset").asText())
        .isEqualTo("before");
    assertThat(admin.json("audit"))
        .filteredOn(event -> event.path("action").asText().equals("storage.set"))
        .map(event -> event.path("subject").asText())
        .containsExactly(own);

    plant.load("after", "SELECT 2 AS n");
    String location = locationOf("after");
    assertThat(location).startsWith(own + "/");
    assertThat(sql("SELECT b.n, a.n AS m FROM \"before\" b, \"after\" a")).containsExactly(1, 2);

    cli.json("connectivity delete after");
    cli.json("datasets delete after");
    assertThat(admin.json("storage sweep").path("filesDeleted").asInt()).isPositive();
    assertThat(S3.path(location)).doesNotExist();
    assertThat(S3.path(locationOf("before"))).exists();
  }

  @Test
  void aWorkerThatIsGivenAnotherStorageDoesNotStart() {
    Node worker = cluster.stranger("astray", "worker").copy(cluster.worker(0), "keys/sealing.key");
    Outcome outcome =
        Installed.culvert(
                "serve",
                List.of("--roles", "worker", "--data", worker.data()),
                List.of("--listen", "127.0.0.1:" + Scratch.freePort()),
                List.of("--internal-listen", "127.0.0.1:" + Scratch.freePort()),
                List.of("--storage", Scratch.folder("elsewhere")))
            .env("CULVERT_DATABASE_URL", cluster.storeUrl())
            .run();

    assertThat(outcome.exit()).isOne();
    assertThat(outcome.err()).contains("Give --storage " + cluster.storage());
  }

  /** Every value, row by row. */
  private List<Integer> sql(String query) {
    return cli.json("sql", query)
        .path("rows")
        .valueStream()
        .flatMap(JsonNode::valueStream)
        .map(JsonNode::asInt)
        .toList();
  }

  private String locationOf(String dataset) {
    return cli.json("datasets show", dataset).path("metadataLocation").asText();
  }

  /** The cache names its copies by number. */
  private static void holdsNoFile(Path folder) {
    assertThat(Program.of("find", folder, "-regex", ".*/[0-9]+\\|.*parquet").run().out()).isEmpty();
  }
}
