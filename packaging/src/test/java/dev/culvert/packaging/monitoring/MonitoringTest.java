package dev.culvert.packaging.monitoring;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Node;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.streams.Pipe;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The metrics and logs of a server, a relay and a worker that have done some of everything. */
class MonitoringTest {
  private static final Path PAGE = Path.of("../docs/operating/monitoring.md");
  private static final String VALUE = "a-customers-name";

  private static Cluster cluster;
  private static Plant plant;
  private static String imported;

  @BeforeAll
  static void work() throws IOException {
    cluster = Cluster.of(1, 1, 1).flags("--log-format", "json").start();
    plant = Plant.behindAgent(cluster, PostgresServer.shared());
    Client cli = plant.cli();
    plant.sql(
        "CREATE TABLE customer AS SELECT id, '%s' AS name FROM generate_series(1, 3) id"
            .formatted(VALUE));
    imported = plant.load("customers", "SELECT * FROM customer").path("rid").asText();
    plant.define("numbers", "SELECT CAST(name AS int) FROM customer");
    assertThat(plant.failure("numbers").toString()).contains(VALUE);
    cli.json("connectivity agent register --display-name Spare --api-name spare");

    Pipe pipe = new Pipe(cli, "visits", "id");
    pipe.mirror("Visit", "id", "n");
    cli.put(
        "automations upsert",
        """
        apiName: greet
        condition: {type: objectSet, objectType: Visit}
        effects: [{type: email, to: [a@example.com], subject: Hello}]
        """);
    pipe.program()
        .input("{\"id\": 1, \"n\": 1}\n{\"id\": 2, \"n\": \"" + VALUE + "\"}\n")
        .run()
        .succeeded();
  }

  @AfterAll
  static void stop() {
    plant.close();
    cluster.close();
  }

  @Test
  void eachRoleHasJustTheMetricsThatThePageGivesIt() throws IOException {
    String page = Files.readString(PAGE);
    for (Node node : cluster.nodes()) {
      String role = node.name().replace("-1", "");
      Stream<String> documented =
          Stream.of(page.split("\n### "))
              .filter(section -> section.matches("(?is)(every role|[^\n]*" + role + ").*"))
              .flatMap(section -> section.lines().filter(line -> line.startsWith("| `")))
              .flatMap(row -> names(row.split("\\|")[1]).stream());
      String scrape = node.get("/metrics").body();
      assertThat(names(scrape)).as(role).containsExactlyInAnyOrderElementsOf(documented.toList());
      assertThat(scrape)
          .contains(
              "jvm_memory_used_bytes", "process_start_time_seconds", "culvert_role{role=\"" + role);
      assertThat(scrape)
          .doesNotContain(plant.cli().ontology(), "customers", "visits", Plant.AGENT, "ri.", VALUE);
    }
    String all =
        String.join("", cluster.nodes().stream().map(node -> node.get("/metrics").body()).toList());
    assertThat(names(all)).as("the alert rules").containsAll(names(page));
  }

  @Test
  void theFiguresAreThoseOfTheWork() {
    assertMetrics(
        cluster.worker(0),
        Map.of(
            "culvert_builds_total{kind=\"import\",outcome=\"succeeded\"}", 1,
            "culvert_builds_total{kind=\"import\",outcome=\"failed\"}", 1,
            "culvert_builds_total{kind=\"import\",outcome=\"lost\"}", 0,
            "culvert_build_failures_total{code=\"SOURCE_QUERY_FAILED\"}", 1,
            "culvert_build_rows_total{kind=\"import\",rows=\"added\"}", 3,
            "culvert_build_duration_seconds_count{kind=\"import\"}", 1));
    assertMetrics(
        cluster.server(0),
        Map.of(
            "culvert_agents{status=\"online\"}", 1,
            "culvert_agents{status=\"pending\"}", 1,
            "culvert_agents{status=\"offline\"}", 0,
            "culvert_relays{status=\"live\"}", 1,
            "culvert_published_rows_total", 2,
            "culvert_automation_unread_changes", 0));
    // It has no mail server.
    assertMetrics(
        cluster.server(0),
        Map.of(
            "culvert_automation_runs{status=\"failed\"}",
            1,
            "culvert_automation_attempts_total{outcome=\"failed\"}",
            1));
    assertMetrics(cluster.relay(0), Map.of("culvert_relay_agents", 1));
  }

  @Test
  void aScrapeAnswersWhileTheDatabaseHangs() {
    Node server = cluster.server(0);
    server.link(Node.Link.DATABASE).stall();
    try {
      assertMetrics(server, Map.of("culvert_database_up", 0));
      assertThat(value(server, "culvert_agents{status=\"online\"}")).isNaN();
    } finally {
      server.link(Node.Link.DATABASE).heal();
    }
    assertMetrics(server, Map.of("culvert_database_up", 1, "culvert_agents{status=\"online\"}", 1));
  }

  @Test
  void aQueueShowsItsDepthAndAQueryProcessLogsItsBuild() {
    Node worker = cluster.worker(0);
    String endless =
        "SELECT sum(hash(n)) % 2 = 0 AS even FROM range(1000000000000) r(n), customers";
    Client cli = plant.cli();
    cli.put(
        "transforms put",
        Map.of(
            "apiName",
            "endless",
            "inputs",
            Map.of("customers", Map.of("dataset", "customers")),
            "sql",
            endless));
    String running = cli.json("transforms build endless").path("rid").asText();
    assertMetrics(worker, Map.of("culvert_builds_running{kind=\"transform\"}", 1));
    String queued = cli.json("transforms build endless").path("rid").asText();
    assertMetrics(cluster.server(0), Map.of("culvert_builds_queued{kind=\"transform\"}", 1));
    assertThat(value(cluster.server(0), "culvert_builds_oldest_wait_seconds{kind=\"transform\"}"))
        .isPositive();

    // At this signal, Java prints its threads.
    eventually(
        () -> {
          worker
              .daemon()
              .process()
              .children()
              .filter(MonitoringTest::isBusy)
              .forEach(child -> Program.of("sh", "-c", "kill -QUIT $0", child.pid()).run());
          assertThat(linesOf(worker, running))
              .anyMatch(line -> line.path("role").asText().equals("query"));
        });
    cli.json("builds cancel", queued);
    cli.json("builds cancel", running);
    assertMetrics(
        worker, Map.of("culvert_builds_total{kind=\"transform\",outcome=\"cancelled\"}", 1));
  }

  /** Until it has started, the signal would end it. */
  private static boolean isBusy(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() > 500;
  }

  @Test
  void everyLineIsJsonWithItsBuildAndNoSecretOrRow() {
    eventually(
        () -> {
          assertThat(linesOf(cluster.worker(0), imported))
              .map(line -> line.path("message").asText())
              .anyMatch(message -> message.contains("succeeded"));
          assertThat(linesOf(cluster.relay(0), imported)).isNotEmpty();
        });
    for (Node node : cluster.nodes()) {
      assertThat(lines(node))
          .isNotEmpty()
          .allSatisfy(
              line -> {
                assertThat(Instant.parse(line.path("time").asText())).isAfter(Instant.EPOCH);
                assertThat(line.path("level").asText()).isIn("INFO", "WARN", "ERROR");
                assertThat(line.path("role").asText()).isIn(node.name().replace("-1", ""), "query");
                assertThat(line.path("message").isTextual()).isTrue();
              });
      assertThat(node.daemon().log())
          .doesNotContain(
              VALUE,
              DatabaseServer.PASSWORD.substring(0, 4),
              plant.cli().token(),
              cluster.admin("").token());
    }
  }

  @Test
  void aStartThatFailsSaysWhyInJson() throws IOException {
    Path newer = Files.writeString(Scratch.folder("newer").resolve("format"), "99\n").getParent();
    Outcome outcome =
        Installed.culvert("serve", "--data", newer).env("CULVERT_LOG_FORMAT", "json").run();
    assertThat(outcome.exit()).isEqualTo(1);
    assertThat(outcome.err()).hasLineCount(1);
    assertThat(Client.parse(outcome.err()).path("code").asText()).isEqualTo("CONFLICT");
    assertThat(newer.toFile().list()).containsExactly("format");
  }

  /** Without the endings of a timer's several series. */
  private static Set<String> names(String text) {
    return Pattern.compile("culvert_[a-z_]+")
        .matcher(text)
        .results()
        .map(name -> name.group().replaceFirst("(?<=_seconds)_(count|sum|max|bucket)$", ""))
        .collect(toSet());
  }

  private static void assertMetrics(Node node, Map<String, Integer> expected) {
    eventually(
        () ->
            expected.forEach(
                (series, value) ->
                    assertThat(value(node, series)).as(series).isEqualTo((double) value)));
  }

  private static double value(Node node, String series) {
    List<String> found =
        node.get("/metrics").body().lines().filter(line -> line.startsWith(series + " ")).toList();
    assertThat(found).as(series).hasSize(1);
    return Double.parseDouble(found.get(0).substring(series.length() + 1));
  }

  /** The last may be half written. */
  private static List<JsonNode> lines(Node node) {
    String log = node.daemon().log();
    return log.substring(0, log.lastIndexOf('\n') + 1).lines().map(Client::parse).toList();
  }

  private static List<JsonNode> linesOf(Node node, String build) {
    return lines(node).stream().filter(line -> line.path("build").asText().equals(build)).toList();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(2)).pollInSameThread().untilAsserted(assertion);
  }
}
