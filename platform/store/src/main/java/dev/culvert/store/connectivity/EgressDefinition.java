package dev.culvert.store.connectivity;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One host and port that the platform may reach, and the way there.
 *
 * @param agents tried in this order; with none, the worker dials the host itself
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record EgressDefinition(
    String apiName,
    @Nullable String displayName,
    String host,
    int port,
    @Nullable List<String> agents) {
  public EgressDefinition {
    host = host.strip();
    agents = agents == null ? List.of() : agents.stream().map(String::strip).toList();
    if (port < 1 || port > 65_535) {
      throw invalidDefinition("port cannot be " + port, "Give a port from 1 to 65535.");
    }
  }

  @Override
  public List<String> agents() {
    return Objects.requireNonNull(agents);
  }

  public boolean direct() {
    return agents().isEmpty();
  }

  public EgressDefinition withHost(String other) {
    return new EgressDefinition(apiName, displayName, other, port, agents);
  }

  EgressDefinition withAgents(List<String> others) {
    return new EgressDefinition(apiName, displayName, host, port, others);
  }
}
