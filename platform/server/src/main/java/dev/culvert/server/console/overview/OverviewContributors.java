package dev.culvert.server.console.overview;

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
import java.util.EnumMap;
import java.util.ArrayList;

/** Collects what each feature puts on the overview. */
public final class OverviewContributors {
  private final Map<ResourceKind, OverviewContributor> nodes = new EnumMap<>(ResourceKind.class);
  private final List<OverviewContributor> problems = new ArrayList<>();

  /** Registers what adds the nodes of a kind, and their own problems. */
  public void nodes(ResourceKind kind, OverviewContributor contributor) {
    nodes.put(kind, contributor);
  }

  /** Registers what reports problems of any kind's nodes, once all have been added. */
  public void problems(OverviewContributor contributor) {
    problems.add(contributor);
  }

  public boolean covers(ResourceKind kind) {
    return nodes.containsKey(kind);
  }

  OverviewBuilder collect(Handle handle, Scope scope, Ui ui) {
    OverviewBuilder overview = new OverviewBuilder(handle, scope, ui);
    nodes.values().forEach(each -> each.addTo(overview));
    problems.forEach(each -> each.addTo(overview));
    return overview;
  }
}
