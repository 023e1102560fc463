package dev.culvert.serve.backup;

import dev.culvert.cli.client.Cli;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Finds the data directory, and PostgreSQL's programs, as {@code serve} does. */
final class DataOption {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The data directory: ~/.local/share/culvert, or /var/lib/culvert for root.")
  private @Nullable Path data;

  Path path(Cli cli) {
    return (data == null ? cli.environment().defaultDataDirectory() : data).toAbsolutePath();
  }

  static String searchPath(Cli cli) {
    return cli.environment().variable("PATH").orElse("");
  }
}
