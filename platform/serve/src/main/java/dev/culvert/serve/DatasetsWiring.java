package dev.culvert.serve;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.storage.OntologyStorage;
import dev.culvert.datasets.storage.S3Access;
import dev.culvert.datasets.storage.Storages;
import dev.culvert.datasets.storage.Volumes;
import dev.culvert.server.datasets.DatasetCatalog;
import dev.culvert.server.datasets.DatasetRoutes;
import dev.culvert.server.datasets.IcebergRoutes;
import dev.culvert.server.datasets.StorageRoutes;
import io.micrometer.core.instrument.FunctionCounter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/** Wires datasets: their storage, routes and upkeep. */
final class DatasetsWiring {
  private final Datasets datasets;
  private final DatasetCatalog catalog;

  DatasetsWiring(Assembly assembly) {
    StorageOptions options = assembly.settings().storage();
    Path scratch = assembly.data().temporary();
    Volumes volumes = new Volumes(S3Access.fromEnvironment(), scratch, options.cacheBytes());
    Storages storages = new Storages(assembly.database(), volumes);
    assembly.own(storages.join(options.place(assembly.data())));
    datasets =
        new Datasets(assembly.database(), assembly.limits(), storages, scratch, Clock.systemUTC());
    FunctionCounter.builder("culvert.storage.errors", datasets, Datasets::storageErrors)
        .description("Reads, writes and deletions of datasets' files that failed")
        .register(assembly.metrics());
    catalog = new DatasetCatalog(assembly.database(), datasets);
    new DatasetRoutes(catalog).addTo(assembly.api());
    new IcebergRoutes(assembly.database(), catalog, datasets).addTo(assembly.api());
    new StorageRoutes(new OntologyStorage(assembly.database(), volumes), datasets)
        .addTo(assembly.api());
    assembly.every(Duration.ofHours(1), "dataset-maintenance", datasets::maintain);
    assembly.every(Duration.ofMinutes(1), "storage-claims", storages::renewClaims);
    Thread warmUp = new Thread(() -> warmUp(assembly.has(ProcessRole.SERVER)), "datasets-warm-up");
    warmUp.setDaemon(true);
    warmUp.start();
  }

  private void warmUp(boolean server) {
    datasets.warmUp();
    try {
      if (server) {
        datasets.settleMoved();
      }
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(DatasetsWiring.class)
          .warn("moved datasets are left to the hourly maintenance: {}", e.getMessage());
    }
  }

  Datasets datasets() {
    return datasets;
  }

  DatasetCatalog catalog() {
    return catalog;
  }
}
