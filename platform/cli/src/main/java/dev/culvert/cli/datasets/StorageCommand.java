package dev.culvert.cli.datasets;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.JsonTrees;
import dev.culvert.cli.client.Request;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "storage",
    description = "Choose where an ontology's datasets are kept, and free space.",
    footer = {"%nExample:", "  culvert storage set s3://plant-data/culvert --ontology plant"})
public final class StorageCommand {
  /** Both list every dataset's files before they answer. */
  private static final int PATIENCE_MILLIS = 3_600_000;

  private final Cli cli;

  public StorageCommand(Cli cli) {
    this.cli = cli;
  }

  @Command(description = "Show where the ontology's datasets are kept.")
  void show() {
    print(cli.api("storage").get());
  }

  @Command(
      description =
          "Keep the ontology's new datasets in a place of its own, and those that were copied there.")
  void set(@Parameters(paramLabel = "DIR|s3://BUCKET/PREFIX") String location) {
    print(patient(cli.api("storage")).body(JsonTrees.object().put("location", location)).put());
  }

  @Command(description = "Keep the ontology's new datasets in the platform's storage again.")
  void unset() {
    print(patient(cli.api("storage")).delete());
  }

  @Command(description = "Expire transactions and delete unneeded files now, in every ontology.")
  void sweep(
      @Option(
              names = "--abandon-after",
              paramLabel = "SECONDS",
              description = "Give up writes that began this long ago. Default: about a day.")
          @Nullable Long seconds) {
    JsonNode swept =
        patient(cli.globalApi("storage", "sweep")).query("abandonAfter", seconds).post();
    cli.print(swept, () -> "Files deleted: " + swept.path("filesDeleted").asLong());
  }

  private static Request patient(Request request) {
    return request.silenceLimit(PATIENCE_MILLIS);
  }

  private void print(JsonNode storage) {
    String location = storage.path("location").asText();
    StringBuilder text = new StringBuilder("New datasets go to " + location);
    text.append(storage.path("own").asBoolean() ? "" : ", the platform's storage");
    for (JsonNode each : storage.path("elsewhere")) {
      text.append(
          "\n%s stays in %s"
              .formatted(each.path("dataset").asText(), each.path("folder").asText()));
    }
    cli.print(storage, text::toString);
    if (!storage.path("elsewhere").isEmpty()) {
      cli.note(
          "To move one, copy its folder to %s/ONTOLOGY-RID/DATASET-RID, then run: culvert storage %s"
              .formatted(location, storage.path("own").asBoolean() ? "set " + location : "unset"));
    }
  }
}
