package dev.culvert.cli.serve;

import dev.culvert.datasets.Datasets;
import dev.culvert.server.datasets.DatasetCatalog;
import dev.culvert.server.datasets.DatasetRoutes;
import java.time.Clock;
import java.time.Duration;

/** Wires datasets: their storage, routes and upkeep. */
final class DatasetsWiring {
  private final Datasets datasets;
  private final DatasetCatalog catalog;

  DatasetsWiring(Assembly assembly) {
    datasets =
        new Datasets(
            assembly.database(),
            assembly.limits(),
            assembly.data().datasets(),
            assembly.data().temporary(),
            Clock.systemUTC());
    catalog = new DatasetCatalog(assembly.database(), datasets);
    new DatasetRoutes(catalog, datasets).addTo(assembly.api());
    assembly.every(Duration.ofHours(1), "dataset-maintenance", datasets::maintain);
    Thread warmUp = new Thread(datasets::warmUp, "datasets-warm-up");
    warmUp.setDaemon(true);
    warmUp.start();
  }

  Datasets datasets() {
    return datasets;
  }

  DatasetCatalog catalog() {
    return catalog;
  }
}
