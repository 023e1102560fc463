package dev.culvert.packaging.roles;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.standardwebhooks.Webhook;
import dev.culvert.cli.Version;
import dev.culvert.packaging.automations.Receiver;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Node;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.streams.Pipe;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two servers, two relays and two workers, with a source behind an agent. */
@Tag("system")
class ClusterTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static Cluster cluster;
  private static Plant plant;
  private static Client admin;

  @BeforeAll
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  static void start() {
    cluster = Cluster.of(2, 2, 2).start();
    admin = cluster.admin("");
    plant = Plant.behindAgent(cluster, PostgresServer.shared());
    plant.sql(
        "CREATE TABLE stock (item text PRIMARY KEY, qty int); INSERT INTO stock VALUES ('bolt', 9)");
    plant.load("stock", "SELECT * FROM stock", "primaryKey", List.of("item"));
  }

  @BeforeEach
  void startWhatWasStopped() {
    cluster.nodes().stream().filter(node -> !node.isAlive()).forEach(Node::start);
    cluster.nodes().forEach(Node::awaitReady);
    await().atMost(PATIENCE).until(() -> plant.cli().attempt("connectivity test erp").exit() == 0);
  }

  @AfterAll
  static void stop() {
    cluster.close();
    plant.close();
  }

  @Nested
  class InternalLinks extends InternalLinkChecks {
    InternalLinks() {
      super(cluster);
    }
  }

  @Test
  void theAdminAloneSeesEveryNodeWithItsVersion() {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(online())
                    .allMatch(node -> node.path("version").asText().equals(Version.current()))
                    .map(node -> node.at("/roles/0").asText())
                    .containsExactly("relay", "relay", "server", "server", "worker", "worker"));
    assertThat(plant.cli().error("nodes list").path("code").asText()).isEqualTo("FORBIDDEN");
    assertThat(admin.error("nodes revoke", online().get(5).path("name").asText()).toString())
        .contains("CONFLICT", "is running");
  }

  @Test
  void eachRoleAnswersTheProbesAndOnlyAServerTheApi() {
    for (Node node : cluster.nodes()) {
      assertThat(node.get("/healthz").body()).isEqualTo("ok\n");
      assertThat(node.get("/metrics").body()).contains("jvm_memory_used_bytes");
      assertThat(node.get("/api/v1/openapi.json").statusCode())
          .isEqualTo(cluster.servers().contains(node) ? 200 : 404);
    }
    assertThat(Cluster.via(cluster.worker(0), admin).error("nodes list").toString())
        .contains("serves no API");
  }

  @Test
  void eachRoleHoldsItsOwnSecretsAlone() throws IOException {
    assertThat(files(cluster.relay(0)))
        .containsExactlyInAnyOrder("format", "lock", "keys/relay.json");
    assertThat(cluster.relay(0).data().resolve("keys/relay.json"))
        .content()
        .doesNotContain("jdbc:", admin.token());
    assertThat(files(cluster.server(0)))
        .filteredOn(name -> name.startsWith("keys/"))
        .containsExactlyInAnyOrder(
            "keys/authority.pem", "keys/automations.key", "keys/sealing.pub");
    assertThat(files(cluster.worker(0)))
        .doesNotContain("admin.token")
        .filteredOn(name -> name.startsWith("keys/"))
        .containsExactlyInAnyOrder("keys/sealing.key", "keys/authority.sha256");
  }

  @Test
  void aProcessWithoutThePlatformsKeysIsRefusedAndMakesNone() {
    Node server = cluster.stranger("server", "server");
    assertThat(refusal(server))
        .contains("authority.pem is missing", "Copy admin.token, keys/authority.pem");
    assertThat(server.data().resolve("keys")).isEmptyDirectory();
    CertificateAuthority.open(server.data().resolve("keys/authority.pem"), Clock.systemUTC());
    assertThat(refusal(server)).contains("is not the authority of the platform");
    server.copy(cluster.server(0), "keys/authority.pem", "keys/automations.key");
    assertThat(refusal(server)).contains("Copy admin.token from another server");
    assertThat(server.data().resolve("admin.token")).doesNotExist();

    Node worker = cluster.stranger("worker", "worker");
    assertThat(refusal(worker)).contains("Copy keys/sealing.key from a running worker");
    assertThat(worker.data().resolve("keys")).isEmptyDirectory();
    assertThat(refusal(worker.copy(cluster.server(0), "keys/authority.pem")))
        .contains("holds keys/authority.pem, which --roles worker must not have");
    assertThat(admin.json("nodes list")).hasSize(6);
  }

  @Test
  void buildsWaitForAWorkerThatWasOffWhileTheKeysWereRotated() throws IOException {
    Path key = cluster.worker(1).data().resolve("keys/sealing.key");
    String before = Files.readString(key);
    stopCleanly(cluster.worker(1));
    assertThat(admin.json("keys rotate").get(0).path("resealed").asInt()).isEqualTo(1);
    assertThat(admin.json("keys list").get(0).path("awaitedBy")).hasSize(1);
    assertThat(admin.json("audit").toString()).contains("key.rotate");
    plant.execute("stock");

    stopCleanly(cluster.worker(0));
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(plant.cli().error("connectivity test erp").toString())
                    .contains("UNAVAILABLE", "no worker is running", "--roles worker"));
    String build = plant.cli().json("connectivity execute erp stock").path("rid").asText();
    assertThat(status(build)).isEqualTo("QUEUED");

    cluster.worker(1).start();
    await().atMost(PATIENCE).until(() -> status(build), "SUCCEEDED"::equals);
    assertThat(key)
        .content()
        .isNotEqualTo(before)
        .isEqualTo(Files.readString(cluster.worker(0).data().resolve("keys/sealing.key")));
  }

  @Test
  void aRevokedRelayStopsAndComesBackOnlyWithANewToken() throws IOException {
    Node relay = cluster.relay(1);
    Path token = relay.home().resolve("join.token");
    admin.json("nodes revoke", relay.name());
    await().atMost(PATIENCE).until(() -> !relay.isAlive());
    assertThat(relay.daemon().log()).contains("has been revoked");
    assertThat(admin.attempt("nodes list").succeeded()).containsPattern("relay-2 +relay +REVOKED");
    plant.execute("stock");

    Files.copy(
        cluster.relay(0).home().resolve("join.token"), token, StandardCopyOption.REPLACE_EXISTING);
    assertThat(refusal(relay)).contains("the join token has been used");

    String issued =
        admin
            .attempt(
                "nodes add-relay",
                relay.name(),
                "--address",
                "127.0.0.1:" + relay.port(Node.Link.SITES))
            .succeeded();
    Files.writeString(token, "\uFEFF" + issued.strip() + "\r\n\r\n");
    relay.start().awaitReady();
    Files.delete(token);
  }

  @Test
  void aRelayAndAWorkerStartWhileNoServerRunsAndWaitForAny() {
    List<Node> early = List.of(cluster.relay(0), cluster.worker(0));
    stopCleanly(cluster.relay(0));
    cluster.worker(0).kill();
    stopCleanly(cluster.server(1));
    cluster.server(0).kill();
    early.forEach(Node::start);
    for (Node node : early) {
      await()
          .atMost(PATIENCE)
          .ignoreException(UncheckedIOException.class)
          .until(() -> node.get("/readyz").body().contains("not ready: no server"));
      assertThat(node.get("/healthz").statusCode()).isEqualTo(200);
    }

    // The relay's token named the first server.
    cluster.server(1).start().awaitReady();
    early.forEach(Node::awaitReady);
    Client cli = Cluster.via(cluster.server(1), plant.cli());
    await().atMost(PATIENCE).until(() -> cli.attempt("connectivity test erp").exit() == 0);
  }

  @Test
  void aStreamReachesItsDatasetAndFiresOnceThoughEachServerFreezesInTurn() throws Exception {
    Client cli = cluster.newOntology();
    Pipe pipe = new Pipe(cli, "levels", "id", "--dataset", "levels");
    String cursor = pipe.mirror("Level", "id", "qty");
    try (Receiver receiver = new Receiver();
        Daemon publisher = pipe.program().start(pipe.log())) {
      String secret = automate(cli, receiver);
      admin.json("keys rotate");
      for (int round = 0; round < 3; round++) {
        List<Node> frozen = round == 0 ? List.of() : List.of(cluster.server(round - 1));
        Client live = Cluster.via(cluster.server(round % 2), cli);
        int rows = round + 1;
        frozen.forEach(Node::pause);
        try {
          publisher
              .process()
              .getOutputStream()
              .write(("{\"id\": " + rows + ", \"qty\": 1}\n").getBytes(UTF_8));
          publisher.process().getOutputStream().flush();
          await().atMost(PATIENCE).until(() -> live.lines("objects export Level").size() == rows);
        } finally {
          frozen.forEach(Node::resume);
        }
      }

      await()
          .atMost(PATIENCE)
          .until(() -> cli.attempt("datasets export levels").out().lines().count() == 3);
      await().atMost(PATIENCE).until(() -> receiver.moves().contains("added 3"));
      assertThat(
              cli.json("automations runs low")
                  .valueStream()
                  .flatMap(run -> run.path("objectKeys").valueStream()))
          .map(JsonNode::asText)
          .containsExactlyInAnyOrder("1", "2", "3");
      for (Receiver.Request call : receiver.calls) {
        new Webhook(secret).verify(call.body(), call.headers());
      }
    }
    assertThat(watch(Cluster.via(cluster.server(1), cli), cursor, 3))
        .containsExactly("1", "2", "3");
  }

  @Test
  void aConsoleSessionHoldsOnEveryServer() throws Exception {
    HttpClient http = HttpClient.newHttpClient();
    String cookie =
        http.send(
                HttpRequest.newBuilder(URI.create(cluster.server(0).url() + "/sign-in"))
                    .POST(HttpRequest.BodyPublishers.ofString("token=" + plant.cli().token()))
                    .build(),
                HttpResponse.BodyHandlers.discarding())
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow();
    // Behind a proxy the name is the same everywhere; on loopback it has the port.
    String renamed =
        cookie
            .substring(0, cookie.indexOf(';'))
            .replaceFirst("\\d+=", URI.create(cluster.server(1).url()).getPort() + "=");
    URI page = URI.create(cluster.server(1).url() + "/o/" + plant.cli().ontology() + "/overview");
    assertThat(
            http.send(
                    HttpRequest.newBuilder(page).header("Cookie", renamed).build(),
                    HttpResponse.BodyHandlers.discarding())
                .statusCode())
        .isEqualTo(200);
  }

  /** Returns the signing secret. */
  private static String automate(Client cli, Receiver receiver) {
    cluster
        .admin(cli.ontology())
        .put(
            "connectivity egress create",
            Map.of("apiName", "hooks", "host", "127.0.0.1", "port", receiver.port()));
    return cli.put(
            "automations upsert",
            """
            apiName: low
            condition: {type: objectSet, objectType: Level, where: 'qty < 5', on: [added]}
            effects: [{type: function, url: '%s', egress: hooks}]
            """
                .formatted(receiver.url()))
        .path("secret")
        .asText();
  }

  private static List<String> watch(Client cli, String cursor, int changes) throws IOException {
    Path out = Scratch.folder("watch").resolve("out");
    try (Daemon watch =
        cli.program("objects watch Level --from", cursor).start(out, out.resolveSibling("log"))) {
      watch.awaitReady(() -> Files.readAllLines(out).size() >= changes);
    }
    return Files.readAllLines(out).stream()
        .map(line -> Client.parse(line).path("key").asText())
        .toList();
  }

  private static void stopCleanly(Node node) {
    int logged = node.daemon().log().length();
    node.stop();
    assertThat(node.daemon().process().exitValue()).as("ended by SIGTERM").isEqualTo(143);
    assertThat(node.daemon().log().substring(logged))
        .doesNotContain(" ERROR ", "did not stop cleanly");
  }

  private static List<JsonNode> online() {
    return admin
        .json("nodes list")
        .valueStream()
        .filter(node -> node.path("status").asText().equals("ONLINE"))
        .toList();
  }

  private static String status(String build) {
    return plant.cli().json("builds show", build).path("status").asText();
  }

  private static String refusal(Node node) {
    Outcome outcome = node.program().run();
    assertThat(outcome.exit()).as("%s", outcome).isEqualTo(1);
    assertThat(outcome.err()).doesNotContain("\tat ");
    return outcome.err();
  }

  private static List<String> files(Node node) throws IOException {
    try (Stream<Path> all = Files.walk(node.data())) {
      return all.filter(Files::isRegularFile)
          .map(file -> node.data().relativize(file).toString())
          .toList();
    }
  }
}
