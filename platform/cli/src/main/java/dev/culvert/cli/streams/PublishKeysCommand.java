package dev.culvert.cli.streams;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "key", description = "Manage the keys that publish to a stream.")
final class PublishKeysCommand {
  private final Cli cli;

  PublishKeysCommand(Cli cli) {
    this.cli = cli;
  }

  @Command(description = "Create a publish key. It is shown once.")
  void create(@Parameters(paramLabel = "STREAM") String stream) {
    JsonNode key = cli.api("streams", stream, "keys").post();
    cli.print(key, () -> key.path("publishKey").asText());
    cli.note(
        "This is the only time that it is shown. Save it on site, and run there:\n"
            + "  culvert-agent pipe --key-file FILE --state DIR -- ADAPTER");
    key.path("warnings").forEach(warning -> cli.note(warning.asText()));
  }

  @Command(description = "List a stream's publish keys.")
  void list(@Parameters(paramLabel = "STREAM") String stream) {
    cli.printTable(
        cli.api("streams", stream, "keys").get(),
        "No publish keys yet. Create one: culvert streams key create " + stream,
        "rid",
        "stream",
        "createdAt");
  }

  @Command(description = "Make a publish key stop working, also for a publisher that is connected.")
  void revoke(@Parameters(paramLabel = "RID") String rid) {
    cli.print(cli.api("publish-keys", rid).delete(), () -> "Revoked " + rid + ".");
  }
}
