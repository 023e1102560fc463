package dev.culvert.server.console.agents;

import dev.culvert.server.agents.AgentState;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.console.Ui;
import dev.culvert.server.console.overview.Node;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.overview.Problem;
import dev.culvert.server.console.parts.State;
import dev.culvert.store.resources.ResourceKind;

/** Puts agents on the overview. */
public final class AgentOverview implements OverviewContributor {
  private final Agents agents;

  public AgentOverview(Agents agents) {
    this.agents = agents;
  }

  @Override
  public void addTo(OverviewBuilder overview) {
    agents.list(overview.scope()).forEach(agent -> addAgent(overview, overview.ui(), agent));
  }

  private static void addAgent(OverviewBuilder overview, Ui ui, AgentState agent) {
    overview.add(
        new Node(agent.rid(), ResourceKind.AGENT, agent.apiName(), State.of(agent.status())));
    if (agent.status() == AgentState.Status.OFFLINE) {
      overview.report(
          agent.rid(),
          new Problem(
              ResourceKind.AGENT,
              agent.apiName(),
              State.OFFLINE,
              ui.t("agent.is.OFFLINE"),
              ui.t("agent.do.OFFLINE"),
              agent.lastSeenAt(),
              null));
    }
  }
}
