package dev.culvert.cli.health;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.DefinitionFile;
import dev.culvert.cli.client.TextLayout;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "health",
    description = "Check datasets, agents and streams, and mail when a check changes.",
    footer = {"%nExample:", "  culvert health put stock-moves --file checks.yaml"})
public final class HealthCommand {
  private static final String NAME = "A dataset, agent or stream.";

  private final Cli cli;

  public HealthCommand(Cli cli) {
    this.cli = cli;
  }

  @Command(description = "Replace the checks of a dataset, agent or stream, and run them.")
  void put(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Mixin DefinitionFile file) {
    print(file.into(cli.api("health", name), cli).put());
    if (file.dryRun()) {
      cli.note("Nothing was changed or mailed.");
    }
  }

  @Command(description = "Show how each check stands.")
  void show(@Parameters(paramLabel = "NAME", description = NAME) String name) {
    print(cli.api("health", name).get());
  }

  @Command(description = "List all that has checks, each with its worst status.")
  void list() {
    cli.printTable(
        cli.api("health").get(),
        "No health checks yet. Add some: culvert health put NAME --file F",
        "apiName",
        "kind",
        "status",
        "notify");
  }

  @Command(description = "Remove the checks of a dataset, agent or stream.")
  void delete(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Option(names = "--force", description = DefinitionFile.FORCE) boolean force) {
    JsonNode report = cli.api("health", name).query("force", force).delete();
    cli.print(report, () -> report.path("apiName").asText() + " has no checks now.");
  }

  private void print(JsonNode report) {
    JsonNode checks = report.path("checks");
    cli.print(
        report,
        () ->
            checks.isEmpty()
                ? "No checks. Add some: culvert health put "
                    + report.path("apiName").asText()
                    + " --file F"
                : TextLayout.table(checks, "type", "status", "since", "detail"));
    report.path("warnings").forEach(warning -> cli.note("warning: " + warning.asText()));
  }
}
