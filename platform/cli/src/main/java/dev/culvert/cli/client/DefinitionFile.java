package dev.culvert.cli.client;

import picocli.CommandLine.Option;

/** The options of every command that puts a definition. */
public final class DefinitionFile {
  /** Describes {@code --force}, which deletes take too. */
  public static final String FORCE = "Do it even if it loses data or breaks what is downstream.";

  @Option(
      names = {"--file", "-f"},
      required = true,
      paramLabel = "F",
      description = "The definition, in JSON or YAML; - is standard input.")
  private String file = "-";

  @Option(names = "--dry-run", description = "Check all that can be checked, and change nothing.")
  private boolean dryRun;

  @Option(names = "--force", description = FORCE)
  private boolean force;

  /** Adds the file and the flags to a request. */
  public Request into(Request request, Cli cli) {
    return request.body(cli.read(file)).query("dryRun", dryRun).query("force", force);
  }

  public boolean dryRun() {
    return dryRun;
  }
}
