package dev.culvert.agent.cli;

import dev.culvert.agent.control.Agent;
import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.home.Home;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "run",
    description = "Stays connected to the platform and carries its tunnels, until it is stopped.")
final class RunCommand implements Callable<Integer> {
  @Mixin HomeOption homeOption;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Home home = homeOption.enrolledHome();
    Closeable claim = home.claim();
    try (claim) {
      Agent agent = Agent.start(home, AgentSettings.standard());
      Runtime.getRuntime().addShutdownHook(new Thread(agent::close, "stop"));
      agent.awaitEnd();
    }
    // Reached by a fault only: after a signal, the signal decides the exit status.
    return 1;
  }
}
