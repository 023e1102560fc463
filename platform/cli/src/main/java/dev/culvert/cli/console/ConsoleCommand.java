package dev.culvert.cli.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.JsonTrees;
import picocli.CommandLine.Command;

@Command(
    name = "console",
    description = "Print a link that signs a browser in to the web console, once.",
    footer = {"%nExample:", "  culvert console --ontology plant"})
public final class ConsoleCommand implements Runnable {
  private final Cli cli;

  public ConsoleCommand(Cli cli) {
    this.cli = cli;
  }

  @Override
  public void run() {
    JsonNode link =
        cli.globalApi("console-links").query("ontology", cli.ontology().orElse(null)).post();
    String url = cli.serverUrl() + link.path("path").asText();
    long seconds = link.path("validSeconds").asLong();
    cli.print(JsonTrees.object().put("url", url).put("validSeconds", seconds), () -> url);
    cli.note(
        "Open it within " + seconds / 60 + " minutes. It works once, with this token's rights.");
  }
}
