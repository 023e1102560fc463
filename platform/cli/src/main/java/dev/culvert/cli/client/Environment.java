package dev.culvert.cli.client;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** What a command is run with. */
public record Environment(
    Map<String, String> variables,
    InputStream in,
    OutputStream out,
    OutputStream err,
    boolean errIsTerminal) {

  public Optional<String> variable(String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isBlank());
  }

  /** Where {@code serve} keeps its data unless told otherwise. */
  public Path defaultDataDirectory() {
    return "root".equals(System.getProperty("user.name"))
        ? Path.of("/var/lib/culvert")
        : folder("XDG_DATA_HOME", ".local/share");
  }

  Path configDirectory() {
    return folder("XDG_CONFIG_HOME", ".config");
  }

  private Path folder(String variable, String belowHome) {
    String home = variable("HOME").orElse(System.getProperty("user.home"));
    return variable(variable).map(Path::of).orElse(Path.of(home, belowHome)).resolve("culvert");
  }
}
