package dev.culvert.packaging.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.culvert.packaging.automations.Receiver;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;

/**
 * An ontology with one of everything that is stored, and its site. What is kept outside the
 * platform lies in one folder: the agent's home, the publisher's key and state, and two secrets.
 */
final class Warehouse implements AutoCloseable {
  static final String ONTOLOGY = "warehouse";

  final Erp erp = new Erp();
  final Receiver receiver = new Receiver();

  private final Platform platform;
  private final Path site;
  private final Path logs = Scratch.folder("site-logs");
  private final List<Daemon> running = new ArrayList<>();
  private Daemon publisher;

  Warehouse(Platform platform, Path site) throws IOException {
    this.platform = platform;
    this.site = site;
  }

  /** Defines it all in a new platform, and builds it once. */
  void create() throws IOException {
    platform.admin("").json("ontologies create", ONTOLOGY);
    Files.writeString(
        site.resolve("developer.token"), platform.member(ONTOLOGY, "developer").token());
    String token =
        cli()
            .json("connectivity agent register --api-name box --display-name Box")
            .path("token")
            .asText();
    Installed.agent("enroll", "--home", site.resolve("agent"), "--allow", Erp.HOST + ":" + Erp.PORT)
        .input(token)
        .run()
        .succeeded();
    startAgent();
    defineImport();
    defineTheRest();
    Files.writeString(
        site.resolve("publish.key"), cli().attempt("streams key create counts").succeeded());
    Files.writeString(site.resolve("webhook.secret"), putAutomation().path("secret").asText());
  }

  private void defineImport() {
    cli()
        .put(
            "connectivity egress create",
            Map.of(
                "apiName", "route", "host", Erp.HOST, "port", Erp.PORT, "agents", List.of("box")));
    cli()
        .put(
            "connectivity connection",
            Map.of(
                "apiName",
                "erp",
                "url",
                Erp.URL,
                "username",
                DatabaseServer.USER,
                "egress",
                "route",
                "tls",
                "off"));
    cli().with(DatabaseServer.PASSWORD).json("connectivity secret erp Password");
    cli()
        .put(
            "connectivity import erp",
            """
            apiName: moves
            importMode: APPEND
            query: SELECT * FROM move WHERE updated_at > ?
            primaryKey: [id]
            incremental: {column: updated_at, initialValue: "2020-01-01T00:00:00"}
            """);
    importMoves();
  }

  private void defineTheRest() {
    cli()
        .put(
            "transforms put",
            """
            apiName: on-hand
            inputs: {moves: {dataset: moves, key: [item]}}
            sql: SELECT item, sum(qty) AS on_hand FROM moves GROUP BY item
            incremental: {semanticVersion: 1, output: mergeAndReplace, key: [item]}
            """);
    cli().json("transforms build on-hand --wait");
    cli().json("streams create --api-name counts --key item --dataset counts");
    cli()
        .put(
            "object-types put",
            """
            apiName: Stock
            primaryKey: item
            properties:
              item: {type: string}
              onHand: {type: long}
              counted: {type: long}
              note: {type: string, writeback: true}
            datasources:
              - {type: dataset, dataset: on-hand, propertyMapping: {item: item, onHand: on_hand}}
              - {type: stream, stream: counts, mode: upsert, propertyMapping: {item: item, counted: n}}
            """,
            "--wait");
    cli().put("health put moves", "checks: [{type: primaryKey, columns: [id]}]");
  }

  /** Has this receiver called when an item has fewer than 2,000 on hand. */
  JsonNode putAutomation() {
    platform
        .admin(ONTOLOGY)
        .put(
            "connectivity egress create",
            Map.of("apiName", "hooks", "host", "127.0.0.1", "port", receiver.port()));
    return cli()
        .put(
            "automations upsert",
            """
            apiName: low-stock
            condition: {type: objectSet, objectType: Stock, where: onHand < 2000}
            effects: [{type: function, url: "%s", egress: hooks}]
            """
                .formatted(receiver.url()));
  }

  Client cli() {
    return new Client(platform.url(), read("developer.token"), ONTOLOGY);
  }

  void startAgent() {
    launchAgent();
    awaitAgent();
  }

  void launchAgent() {
    running.add(
        Installed.agent("run", "--home", site.resolve("agent"))
            .env("JAVA_OPTS", erp.javaOption())
            .start(logs.resolve("agent")));
  }

  /** Until the agent and the publisher have both said it. */
  void awaitLogged(String words) {
    eventually(
        () -> assertThat(running).allSatisfy(each -> assertThat(each.log()).contains(words)));
  }

  void awaitAgent() {
    eventually(
        () ->
            assertThat(cli().json("connectivity agent show box").path("status").asText())
                .isEqualTo("ONLINE"));
  }

  void startPublisher() {
    publisher =
        Installed.agent(
                "pipe",
                "--key-file",
                site.resolve("publish.key"),
                "--state",
                site.resolve("publisher"))
            .env("JAVA_OPTS", "-XX:TieredStopAtLevel=1")
            .start(logs.resolve("publisher"));
    running.add(publisher);
  }

  void stopSite() {
    running.forEach(Daemon::close);
  }

  void publish(String item, long count) throws IOException {
    OutputStream stdin = publisher.process().getOutputStream();
    stdin.write("{\"item\": \"%s\", \"n\": %d}\n".formatted(item, count).getBytes(UTF_8));
    stdin.flush();
  }

  /** Until the stream's dataset, which is the last to get them, has just these counts. */
  void awaitCounts(Map<String, Long> counts) {
    eventually(() -> assertThat(column("counts", "n")).isEqualTo(counts));
    counts.forEach(
        (item, count) -> assertThat(property(item, "counted").asLong()).isEqualTo(count));
  }

  JsonNode importMoves() {
    return cli().json("connectivity execute erp moves --wait");
  }

  JsonNode stock(String item) {
    return cli().json("objects get Stock", item);
  }

  JsonNode property(String item, String name) {
    return stock(item).path("properties").path(name);
  }

  Map<String, Long> column(String dataset, String column) {
    return cli().lines("datasets export", dataset).stream()
        .collect(toMap(row -> row.path("item").asText(), row -> row.path(column).asLong()));
  }

  void assertEqualsSource() {
    assertThat(
            cli().lines("datasets export moves").stream()
                .map(row -> row.path("id") + "|" + row.path("qty"))
                .sorted()
                .toList())
        .isEqualTo(erp.sql("SELECT id, qty FROM move").lines().sorted().toList());
    Map<String, Long> onHand = column("on-hand", "on_hand");
    assertThat(onHand.entrySet())
        .map(each -> each.getKey() + "|" + each.getValue())
        .containsExactlyInAnyOrderElementsOf(
            erp.sql("SELECT item, sum(qty) FROM move GROUP BY 1").lines().toList());
    onHand.forEach((item, sum) -> assertThat(property(item, "onHand").asLong()).isEqualTo(sum));
  }

  /** Waits for these calls, which must be signed with the secret that was shown at first. */
  void awaitCalls(String... moves) {
    eventually(() -> assertThat(receiver.moves()).containsExactly(moves));
    byte[] secret = Base64.getDecoder().decode(read("webhook.secret").replace("whsec_", ""));
    for (Receiver.Request call : receiver.calls) {
      String signed =
          id(call)
              + "."
              + call.headers().firstValue("webhook-timestamp").orElseThrow()
              + "."
              + call.body();
      byte[] signature = Hashing.hmacSha256(secret).hashString(signed, UTF_8).asBytes();
      assertThat(call.headers().firstValue("webhook-signature"))
          .contains("v1," + Base64.getEncoder().encodeToString(signature));
    }
  }

  static String id(Receiver.Request call) {
    return call.headers().firstValue("webhook-id").orElseThrow();
  }

  static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(2)).pollInSameThread().untilAsserted(assertion);
  }

  private String read(String name) {
    return contentOf(site.resolve(name).toFile(), UTF_8);
  }

  @Override
  public void close() throws IOException {
    stopSite();
    receiver.close();
    erp.close();
  }
}
