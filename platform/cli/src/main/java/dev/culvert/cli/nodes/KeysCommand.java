package dev.culvert.cli.nodes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import picocli.CommandLine.Command;

@Command(
    name = "keys",
    description = "See and rotate the keys that seal passwords and signing secrets.",
    footer = {"%nExample:", "  culvert keys rotate"})
public final class KeysCommand {
  private final Cli cli;

  public KeysCommand(Cli cli) {
    this.cli = cli;
  }

  @Command(description = "List the keys in use, and the nodes that have yet to fetch them.")
  void list() {
    cli.printTable(
        cli.globalApi("keys").get(), "None yet.", "key", "generation", "createdAt", "awaitedBy");
  }

  @Command(description = "Make new keys, seal every stored secret with them, and retire the old.")
  void rotate() {
    JsonNode rotations = cli.globalApi("keys", "rotate").post();
    cli.printTable(rotations, "", "key", "generation", "resealed", "unreadable");
    for (JsonNode rotation : rotations) {
      for (JsonNode rid : rotation.path("unreadable")) {
        cli.note("The secret of " + rid.asText() + " was already unreadable. Set it again.");
      }
    }
    cli.note("Back up now: copies of the old keys open nothing that is stored from here on.");
  }
}
