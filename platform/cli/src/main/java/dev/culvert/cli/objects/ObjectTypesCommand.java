package dev.culvert.cli.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.cli.builds.BuildText;
import dev.culvert.cli.builds.BuildWaiter;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.cli.client.DefinitionFile;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "object-types",
    description = "Define the objects that datasets and streams fill.",
    footer = {"%nExample:", "  culvert object-types put --file work-order.yaml --wait"})
public final class ObjectTypesCommand {
  private final Cli cli;

  public ObjectTypesCommand(Cli cli) {
    this.cli = cli;
  }

  @Command(description = "Create or update an object type, and sync it.")
  void put(
      @Mixin DefinitionFile file,
      @Option(names = "--wait", description = "Wait until its sync has ended.") boolean wait) {
    ObjectNode saved = (ObjectNode) file.into(cli.api("object-types"), cli).put();
    String name = saved.path("apiName").asText();
    if (wait && saved.path("build").isObject()) {
      saved.set("build", new BuildWaiter(cli).await(saved.at("/build/rid").asText()));
      saved.setAll((ObjectNode) cli.api("object-types", saved.path("rid").asText()).get());
    }
    Optional<JsonNode> error = BuildWaiter.firstError(saved.path("build"));
    if (error.isEmpty() || !cli.json()) {
      cli.print(saved, () -> outcome(saved, file.dryRun()));
    }
    if (error.isPresent()) {
      throw new CommandFailure(saved.set("error", error.get()));
    }
    if (!file.dryRun()) {
      cli.note("See its objects: culvert objects list " + name);
    }
  }

  @Command(description = "List object types.")
  void list() {
    cli.printTable(
        cli.api("object-types").get(),
        "No object types yet. Define one: culvert object-types put --file F",
        "apiName",
        "primaryKey",
        "objects",
        "vanished",
        "sync/stale",
        "sync/error/code",
        "sync/lastSyncedAt");
  }

  @Command(description = "Show an object type's definition and the state of its sync.")
  void show(@Parameters(paramLabel = "NAME") String name) {
    cli.printDetails(cli.api("object-types", name).get());
  }

  @Command(description = "Delete an object type with its objects, their edits and their history.")
  void delete(
      @Parameters(paramLabel = "NAME") String name,
      @Option(names = "--force", description = DefinitionFile.FORCE) boolean force) {
    JsonNode type = cli.api("object-types", name).query("force", force).delete();
    cli.print(type, () -> "Deleted the object type " + type.path("apiName").asText() + ".");
  }

  private static String outcome(JsonNode saved, boolean dryRun) {
    String name = saved.path("apiName").asText();
    StringJoiner lines = new StringJoiner("\n");
    if (dryRun) {
      lines.add("The object type " + name + " is sound. Nothing was changed.");
    } else if (saved.path("build").isObject()) {
      lines.add("Saved the object type " + name + ".").add(BuildText.summary(saved.path("build")));
    } else {
      lines.add("The object type " + name + " is unchanged.");
    }
    saved.path("warnings").forEach(warning -> lines.add("warning: " + warning.asText()));
    return lines.toString();
  }
}
