package dev.culvert.server.console.agents;

import dev.culvert.server.agents.AgentState;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.automations.AutomationView;
import dev.culvert.server.automations.AutomationViews;
import dev.culvert.server.connectivity.Entry;
import dev.culvert.server.console.Ui;
import dev.culvert.server.console.parts.State;
import dev.culvert.server.health.HealthCatalog;
import dev.culvert.server.health.HealthReport;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamReport;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.streams.StreamActivity.AdapterFailure;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.overview.Node;
import dev.culvert.server.console.overview.Problem;

/** Puts agents on the overview. */
public final class AgentOverview implements OverviewContributor {
  private final Agents agents;

  public AgentOverview(Agents agents) { this.agents = agents; }

  @Override
  public void addTo(OverviewBuilder overview) { agents.list(overview.scope()).forEach(agent -> addAgent(overview, overview.ui(), agent)); }

  private static void addAgent(OverviewBuilder overview, Ui ui, AgentState agent) {
    overview.add(new Node(agent.rid(), ResourceKind.AGENT, agent.apiName(), State.of(agent.status())));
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
