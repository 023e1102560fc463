package dev.culvert.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code objects watch Account}, which each time starts from the last change that it printed. */
final class Subscriber {
  final Path output = Scratch.folder("subscriber").resolve("changes");

  private final List<Client> servers;
  private final String beginning;
  private int starts;
  private long sizeAtStart;

  Subscriber(List<Client> servers) throws IOException {
    this.servers = servers;
    String now = servers.get(0).json("objects list Account").path("cursor").asText();
    beginning = now.replaceFirst("[0-9]+$", "0");
    Files.createFile(output);
  }

  Daemon start() {
    List<JsonNode> printed = changes();
    String from =
        printed.isEmpty() ? beginning : printed.get(printed.size() - 1).path("cursor").asText();
    sizeAtStart = output.toFile().length();
    return servers
        .get(starts++ % servers.size())
        .program("objects watch Account --from", from)
        .start(output, output.resolveSibling("log"));
  }

  /** Until then it may give up, as a command does that finds no server. */
  boolean hasConnected() {
    return output.toFile().length() > sizeAtStart;
  }

  /** Without a line that is still being written. */
  List<JsonNode> changes() {
    try {
      String text = Files.readString(output);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(Client::parse).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
