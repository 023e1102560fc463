package dev.culvert.packaging.mainjob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class FirewallTest {
  /** No DNS has a name under "invalid". The agent alone has it, in a hosts file. */
  private static final String HOST = "erp.plant.invalid";

  @Test
  void aSourceThatThePlatformCannotReachOrResolveIsImported() throws Exception {
    try (SiteNetwork site = SiteNetwork.create();
        PostgresServer erp = PostgresServer.startUnder(site.enter());
        Platform platform = startPlatform(site.platformHost() + ":" + Scratch.freePort())) {
      if (site.isolated()) {
        assertThatThrownBy(() -> new Socket("127.0.0.1", erp.port()).close())
            .isInstanceOf(ConnectException.class);
      }
      erp.sql("postgres", "CREATE TABLE part AS SELECT 7 AS id, 'hex bolt' AS name");
      Client cli = platform.newOntology();
      try (Daemon agent = startAgent(site, cli, erp.port())) {
        define(cli, erp);
        agent.awaitReady(
            () -> cli.json("connectivity agent show box").toString().contains("ONLINE"));
        cli.json("connectivity execute erp parts --wait");
      }
      assertThat(cli.lines("datasets export parts"))
          .containsExactly(Client.parse("{\"id\": 7, \"name\": \"hex bolt\"}"));
    }
  }

  private static Platform startPlatform(String relay) {
    return Platform.start("--relay-listen", relay, "--relay-address", relay);
  }

  private static Daemon startAgent(SiteNetwork site, Client cli, int port) throws Exception {
    Path box = Scratch.folder("box");
    Path hosts = Files.writeString(box.resolve("hosts"), "127.0.0.1 " + HOST + "\n");
    List<Object> home = List.of("--home", box.resolve("home"));
    String token =
        cli.json("connectivity agent register --api-name box --display-name Box")
            .path("token")
            .asText();
    Program.of(site.enter(), Installed.AGENT, "enroll", home, "--allow", HOST + ":" + port)
        .input(token)
        .run()
        .succeeded();
    return Program.of(site.enter(), Installed.AGENT, "run", home)
        .env("JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts)
        .start(box.resolve("log"));
  }

  private static void define(Client cli, PostgresServer erp) {
    cli.put(
        "connectivity egress create",
        Map.of("apiName", "route", "host", HOST, "port", erp.port(), "agents", List.of("box")));
    cli.put(
        "connectivity connection",
        "apiName: erp\nurl: %s\nusername: %s\negress: route\ntls: off"
            .formatted(erp.url(HOST, erp.port(), "postgres"), DatabaseServer.USER));
    cli.with(DatabaseServer.PASSWORD).json("connectivity secret erp Password");
    cli.put(
        "connectivity import erp",
        Map.of("apiName", "parts", "importMode", "SNAPSHOT", "query", "SELECT * FROM part"));
  }
}
