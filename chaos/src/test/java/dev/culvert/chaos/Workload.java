package dev.culvert.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import dev.culvert.packaging.automations.Receiver;
import dev.culvert.packaging.harness.Client;
import dev.culvert.store.json.Definitions;
import dev.culvert.store.limits.Limits;
import dev.culvert.testing.DatabaseServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Puts the definitions of workload.yaml, and builds each for the first time. */
final class Workload {
  private Workload() {}

  static void define(Client cli, Client admin, Source source, Receiver receiver)
      throws IOException {
    connect(cli, admin, source, List.of(ChaosRig.AGENT));
    admin.put(
        "connectivity egress create",
        Map.of("apiName", "hooks", "host", "127.0.0.1", "port", receiver.port()));
    String text =
        Resources.toString(Resources.getResource("chaos/workload.yaml"), UTF_8)
            .replace("RECEIVER", receiver.url());
    JsonNode all = Definitions.read(text.getBytes(UTF_8), JsonNode.class, Limits.DEFAULTS);
    for (Map.Entry<String, JsonNode> command : all.properties()) {
      for (JsonNode definition : command.getValue()) {
        String name = definition.path("apiName").asText();
        cli.put(command.getKey(), definition);
        switch (command.getKey()) {
          case "connectivity import erp" -> cli.json("connectivity execute erp", name, "--wait");
          case "transforms put" -> cli.json("transforms build", name, "--wait");
          case "object-types put" -> cli.json("datasource sync", name, "--wait");
          default -> {}
        }
      }
    }
  }

  /** Defines the connection {@code erp}, through these agents or, with none, directly. */
  static void connect(Client cli, Client admin, Source source, List<String> agents) {
    int port = source.link.port();
    admin.put(
        "connectivity egress create",
        Map.of("apiName", "erp-route", "host", "127.0.0.1", "port", port, "agents", agents));
    cli.put(
        "connectivity connection",
        Map.of(
            "apiName",
            "erp",
            "url",
            source.server.url("127.0.0.1", port, source.database),
            "username",
            DatabaseServer.USER,
            "egress",
            "erp-route",
            "caCertificate",
            source.authority.pem()));
    cli.with(DatabaseServer.PASSWORD + "\n").json("connectivity secret erp Password");
  }
}
