package dev.culvert.cli.client;

import picocli.CommandLine.Option;

/** The options of every command that puts a definition. */
public final class DefinitionFile {
  @Option(
      names = {"--file", "-f"},
      required = true,
      paramLabel = "F",
      description = "The definition, in JSON or YAML; - is standard input.")
  private String file = "-";

  @Option(names = "--dry-run", description = "Check all that can be checked, and change nothing.")
  private boolean dryRun;

  /** As picocli would fill it. */
  public static DefinitionFile of(String file, boolean dryRun) {
    DefinitionFile options = new DefinitionFile();
    options.file = file;
    options.dryRun = dryRun;
    return options;
  }

  /** Adds the file and {@code dryRun} to a request. */
  public Request into(Request request, Cli cli) {
    return request.body(cli.read(file)).query("dryRun", dryRun);
  }

  public boolean dryRun() {
    return dryRun;
  }
}
