package dev.culvert.packaging.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Box;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.store.json.Json;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/**
 * Culvert's services of the Compose file as plain processes, with loopback for every host, free
 * ports, folders for volumes, and the tests' own PostgreSQL and S3Proxy.
 */
@Tag("system")
class ComposeTest {
  private static final Pattern ADDRESS = Pattern.compile("[a-z0-9.]+:(74[0-9][0-9])");

  private final PostgresServer postgres = PostgresServer.shared();
  private final String storeUrl = postgres.newStoreUrl();
  private final String bucket = S3Server.shared().newBucket();
  private final Path volumes = Scratch.folder("compose");
  private final Map<String, Integer> ports = new HashMap<>();
  private final Deque<Daemon> running = new ArrayDeque<>();
  private JsonNode services;

  @AfterEach
  void down() {
    while (!running.isEmpty()) {
      running.pop().close();
    }
  }

  @Test
  void itsCommandLinesMakeAPlatformThatImportsThroughAnAgent() throws IOException {
    Object file = new Yaml().load(Files.readString(Path.of("docker/compose.yaml")));
    services = Client.parse(Json.write(file)).path("services");
    up("server");
    up("worker");
    join();
    up("relay");
    // As at the next "docker compose up".
    running.pop().close();
    join();
    up("relay");

    String token = Files.readString(volumes.resolve("server/admin.token")).strip();
    Client cli = new Client(local("http://server:7400"), token, "plant");
    cli.json("ontologies create plant");
    try (Box box = Box.online(cli, "box", "--allow", "127.0.0.1:" + postgres.port())) {
      cli.put(
          "connectivity egress create",
          Map.of(
              "apiName",
              "route",
              "host",
              "127.0.0.1",
              "port",
              postgres.port(),
              "agents",
              List.of("box")));
      cli.put(
          "connectivity connection",
          "apiName: erp\nurl: %s\nusername: %s\negress: route\ntls: off"
              .formatted(
                  postgres.url("127.0.0.1", postgres.port(), postgres.createDatabase()),
                  DatabaseServer.USER));
      cli.with(DatabaseServer.PASSWORD).json("connectivity secret erp Password");
      cli.put(
          "connectivity import erp", "apiName: one\nimportMode: SNAPSHOT\nquery: SELECT 7 AS n");
      String build = cli.json("connectivity execute erp one --wait").path("rid").asText();
      assertThat(box.home().resolve("audit.jsonl")).content().contains(build);
    }
    assertThat(cli.lines("datasets export one")).containsExactly(Client.parse("{\"n\": 7}"));
    assertThat(cli.json("datasets show one").path("metadataLocation").asText()).startsWith(bucket);
  }

  private void join() throws IOException {
    JsonNode service = services.path("join");
    program(service, service.path("entrypoint").valueStream().map(JsonNode::asText).toList())
        .run()
        .succeeded();
  }

  private void up(String name) throws IOException {
    JsonNode service = services.path(name);
    List<String> line =
        Program.spread(Installed.CULVERT, service.path("command").asText().split(" "));
    running.push(program(service, line).start(volumes.resolve(name + ".log")));
    List<String> check =
        service.at("/healthcheck/test").valueStream().skip(1).map(JsonNode::asText).toList();
    running.peek().awaitReady(() -> program(service, check).run().exit() == 0);
  }

  private Program program(JsonNode service, List<String> line) throws IOException {
    List<String> words = line.stream().map(this::local).toList();
    for (JsonNode volume : service.path("volumes")) {
      String[] parts = volume.asText().split(":");
      String folder = Files.createDirectories(volumes.resolve(parts[0])).toString();
      words = words.stream().map(word -> word.replace(parts[1], folder)).toList();
    }
    Map<String, String> standIns = new HashMap<>(S3Server.shared().environment());
    standIns.put("RELAY_ADDRESS", local("relay:7443"));
    standIns.put("CULVERT_DATABASE_URL", storeUrl);
    Program program =
        Program.of(words)
            .env("PATH", Installed.CULVERT.getParent() + ":" + System.getenv("PATH"))
            .env("JAVA_OPTS", "-Xmx512m -XX:TieredStopAtLevel=1");
    for (var variable : service.path("environment").properties()) {
      String name = variable.getKey();
      program.env(name, standIns.getOrDefault(name, local(variable.getValue().asText())));
    }
    return program;
  }

  private String local(String text) {
    Matcher addresses = ADDRESS.matcher(text.replace("$$", "$").replace("s3://culvert", bucket));
    return addresses.replaceAll(
        address ->
            "127.0.0.1:" + ports.computeIfAbsent(address.group(1), any -> Scratch.freePort()));
  }
}
