package dev.culvert.cli.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.JsonTrees;
import dev.culvert.cli.client.TextLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "restored",
    description =
        "Review the tokens, publish keys, agents and relays that a restore has suspended.",
    footer = {"%nExample:", "  culvert restored list", "  culvert restored confirm"})
public final class RestoredCommand {
  private static final String NONE = "Nothing is suspended.";
  private static final String[] COLUMNS = {"kind", "ontology", "name", "rid"};

  private final Cli cli;

  public RestoredCommand(Cli cli) {
    this.cli = cli;
  }

  @Command(description = "List what is suspended, in all ontologies, and change nothing.")
  void list() {
    JsonNode suspended = cli.globalApi("restored").get();
    cli.printTable(suspended, NONE, COLUMNS);
    if (!suspended.isEmpty()) {
      cli.note(
          "Next, naming any that was revoked after the backup: culvert restored confirm [--revoke RID...]");
    }
  }

  @Command(description = "Let all that is suspended, in all ontologies, work again, and list it.")
  void confirm(
      @Option(
              names = "--revoke",
              arity = "1..*",
              paramLabel = "RID",
              description = "Revoke these instead, as they were after the backup.")
          @Nullable List<String> revoke) {
    ObjectNode body = JsonTrees.object();
    if (revoke != null) {
      revoke.forEach(body.putArray("revoke")::add);
    }
    JsonNode reply = cli.globalApi("restored", "confirm").body(body).post();
    String text =
        section("Revoked", reply.path("revoked"))
            + section("Working again", reply.path("confirmed"));
    cli.print(reply, () -> text.isEmpty() ? NONE : text.strip());
  }

  private static String section(String title, JsonNode rows) {
    return rows.isEmpty() ? "" : title + ":\n" + TextLayout.table(rows, COLUMNS) + "\n\n";
  }
}
