package dev.culvert.agent.cli;

import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The flag that names the agent's directory. */
final class HomeOption {
  @Option(
      names = "--home",
      paramLabel = "DIR",
      required = true,
      defaultValue = "${env:CULVERT_AGENT_HOME}",
      description =
          "Directory of the agent's key, allow list and audit log. Default: CULVERT_AGENT_HOME.")
  private Path directory = Path.of("");

  Home home() {
    return new Home(directory.toAbsolutePath().normalize());
  }

  /** Refuses a mistyped directory, where a change would have no effect. */
  Home enrolledHome() {
    Credentials.load(home());
    return home();
  }
}
