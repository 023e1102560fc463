package dev.culvert.server.console.datasets;

import dev.culvert.server.console.overview.Node;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.parts.State;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;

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
