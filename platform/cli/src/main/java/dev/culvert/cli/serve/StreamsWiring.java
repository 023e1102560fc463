package dev.culvert.cli.serve;

import dev.culvert.objects.writing.StreamFeed;
import dev.culvert.server.streams.PublishingService;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamDatasets;
import dev.culvert.server.streams.StreamRoutes;
import dev.culvert.store.database.Database;

/** Wires streams: publishing through the relay, and their routes. */
final class StreamsWiring {
  private StreamsWiring() {}

  static StreamCatalog wire(
      Assembly assembly, RelayRole relay, DatasetsWiring datasets, ObjectsWiring objects) {
    Database database = assembly.database();
    relay.serveSites(new PublishingService(database, assembly.limits(), new StreamFeed()::apply));
    StreamCatalog streams = new StreamCatalog(database, relay.address(), relay.authority());
    new StreamRoutes(streams).addTo(assembly.api());
    assembly.own(
        new StreamDatasets(
                database, datasets.datasets(), assembly.limits(), StreamDatasets.BETWEEN_COMMITS)
            .start());
    return streams;
  }
}
