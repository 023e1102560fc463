package dev.culvert.server.console.datasets;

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

/** Puts datasets on the overview. Only one without a producer has a node of its own. */
public final class DatasetOverview implements OverviewContributor {
  @Override
  public void addTo(OverviewBuilder overview) {
    for (Resource dataset : overview.resources(ResourceKind.DATASET)) {
      if (overview.nodeOf(dataset.rid()).equals(dataset.rid())) {
        overview.add(new Node(dataset.rid(), ResourceKind.DATASET, dataset.apiName(), State.UNFED));
      } else {
        overview.addProduct(dataset.rid(), dataset.apiName());
      }
    }
  }
}
