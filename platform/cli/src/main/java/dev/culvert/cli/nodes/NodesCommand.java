package dev.culvert.cli.nodes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.JsonTrees;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "nodes",
    description = "See the platform's servers, relays and workers, and add or revoke a relay.",
    footer = {
      "%nExample:",
      "  culvert nodes add-relay east --address east.example.com:7443 > join.token"
    })
public final class NodesCommand {
  private final Cli cli;

  public NodesCommand(Cli cli) {
    this.cli = cli;
  }

  @Command(description = "List them, with which are up and on what version.")
  void list() {
    cli.printTable(
        cli.globalApi("nodes").get(),
        "None has started.",
        "name",
        "roles",
        "status",
        "version",
        "address",
        "lastSeenAt");
  }

  @Command(
      name = "add-relay",
      description = "Issue the token with which a relay joins, or takes the place of its namesake.")
  void addRelay(
      @Parameters(paramLabel = "NAME") String name,
      @Option(
              names = "--address",
              required = true,
              paramLabel = "HOST:PORT",
              description = "What agents and publishers dial.")
          String address,
      @Option(
              names = "--worker-address",
              paramLabel = "HOST:PORT",
              description = "What workers dial, if not --address.")
          @Nullable String workerAddress) {
    JsonNode relay =
        cli.globalApi("nodes")
            .body(
                JsonTrees.object()
                    .put("name", name)
                    .put("address", address)
                    .put("workerAddress", workerAddress))
            .post();
    cli.print(relay, () -> relay.path("token").asText());
    cli.note(
        "It works once, within 24 hours. On the relay's host: culvert serve --roles relay"
            + " --relay-listen 0.0.0.0:PORT --join-token-file F");
  }

  @Command(description = "Shut a relay out, or forget a server or worker that has stopped.")
  void revoke(@Parameters(paramLabel = "NAME") String name) {
    cli.print(cli.globalApi("nodes", name).delete(), () -> "Revoked " + name + ".");
  }
}
