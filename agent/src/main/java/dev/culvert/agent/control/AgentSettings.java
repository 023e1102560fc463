package dev.culvert.agent.control;

import dev.culvert.proto.wire.Liveness;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;

/**
 * What a running agent takes from its surroundings.
 *
 * @param dialLimit how long a source has to take a connection
 * @param drainLimit how long open tunnels may go on once the agent is told to stop
 * @param sleeper waits out the pause before a relay is dialled again
 */
public record AgentSettings(
    Map<String, String> environment,
    Clock clock,
    Liveness liveness,
    Duration dialLimit,
    Duration drainLimit,
    Sleeper sleeper) {

  /** Waits for a time. */
  public interface Sleeper {
    Sleeper REAL = pause -> Thread.sleep(pause.toMillis());

    void sleep(Duration pause) throws InterruptedException;
  }

  public static AgentSettings standard() {
    return new AgentSettings(
        System.getenv(),
        Clock.systemUTC(),
        Liveness.DEFAULT,
        Duration.ofSeconds(10),
        Duration.ofSeconds(10),
        Sleeper.REAL);
  }

  public static String version() {
    return Objects.requireNonNullElse(
        AgentSettings.class.getPackage().getImplementationVersion(), "unpackaged");
  }
}
