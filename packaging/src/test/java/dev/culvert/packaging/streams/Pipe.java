package dev.culvert.packaging.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A new stream, and the key file and state directory of its publisher. */
public final class Pipe {
  private final Client cli;
  private final String stream;
  private final Path folder = Scratch.folder("publisher");

  public Pipe(Client cli, String stream, String key, Object... flags) throws IOException {
    this.cli = cli;
    this.stream = stream;
    cli.json("streams create --api-name", stream, "--key", key, flags);
    Files.writeString(folder.resolve("key"), cli.attempt("streams key create", stream).succeeded());
  }

  /**
   * Mirrors fields, the key first, in an object type, and returns the cursor that its changes
   * follow. Each is a name, for a long, or {@code name:type}.
   */
  public String mirror(String type, String... fields) {
    Map<String, Object> properties = new LinkedHashMap<>();
    Map<String, String> mapping = new LinkedHashMap<>();
    for (String field : fields) {
      String[] parts = (field + ":long").split(":");
      properties.put(parts[0], Map.of("type", parts[1]));
      mapping.put(parts[0], parts[0]);
    }
    Map<String, Object> source =
        Map.of("type", "stream", "stream", stream, "mode", "mirror", "propertyMapping", mapping);
    cli.put(
        "object-types put",
        Map.of(
            "apiName",
            type,
            "primaryKey",
            mapping.keySet().iterator().next(),
            "properties",
            properties,
            "datasources",
            List.of(source)),
        "--wait");
    return cli.json("objects list", type).path("cursor").asText();
  }

  public List<String> arguments() {
    return Program.spread("pipe", "--key-file", folder.resolve("key"), "--state", state());
  }

  /** {@code culvert-agent pipe}, as users run it. */
  public Program program(Object... more) {
    return Installed.agent(arguments(), more);
  }

  /** The same without the optimising compiler, which a short test would only pay for. */
  Program quick(Object... more) {
    return program(more).env("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
  }

  Daemon start(Object... more) {
    return quick(more).start(log());
  }

  static void print(Daemon publisher, String text) throws IOException {
    OutputStream stdin = publisher.process().getOutputStream();
    stdin.write(text.getBytes(UTF_8));
    stdin.flush();
  }

  public Path log() {
    return folder.resolve("log");
  }

  Path folder() {
    return folder;
  }

  Path state() {
    return folder.resolve("state");
  }

  JsonNode show() {
    return cli.json("streams show", stream);
  }

  public long count(String what) {
    return show().path(what).asLong();
  }

  List<String> export() {
    return cli.attempt("streams export", stream).succeeded().lines().toList();
  }
}
