package dev.culvert.cli.connectivity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.cli.client.TextLayout;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "test",
    description = "Check each step to a source: agent, allow list, TCP, TLS, login, write rights.",
    footer = {"%nExample:", "  culvert connectivity test erp"})
final class TestCommand implements Runnable {
  private final Cli cli;

  @Parameters(paramLabel = "CONNECTION")
  private String connection = "";

  TestCommand(Cli cli) {
    this.cli = cli;
  }

  @Override
  public void run() {
    JsonNode report = cli.api("connections", connection, "test").post();
    boolean failed = report.hasNonNull("error");
    if (!failed || !cli.json()) {
      cli.print(report, () -> text(report.path("checks")));
    }
    if (failed) {
      throw new CommandFailure((ObjectNode) report);
    }
    cli.note("Next: culvert connectivity explore " + connection);
  }

  private static String text(JsonNode checks) {
    List<List<String>> rows = new ArrayList<>();
    for (JsonNode check : checks) {
      boolean warning = check.path("warning").asBoolean();
      String outcome = !check.path("ok").asBoolean() ? "FAILED" : warning ? "warning" : "ok";
      rows.add(
          List.of(
              outcome, TextLayout.cell(check.path("name")), TextLayout.cell(check.path("detail"))));
      if (warning) {
        rows.add(List.of("", "", TextLayout.cell(check.path("hint"))));
      }
    }
    return TextLayout.grid(rows);
  }
}
