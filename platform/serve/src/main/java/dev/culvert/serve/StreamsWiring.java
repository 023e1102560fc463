package dev.culvert.serve;

import dev.culvert.objects.writing.StreamFeed;
import dev.culvert.server.streams.PublishingService;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamRoutes;
import dev.culvert.store.database.Database;

/** Wires streams: publishing through the relay, and their routes. */
final class StreamsWiring {
  private StreamsWiring() {}

  static StreamCatalog wire(Assembly assembly, AgentsWiring sites, ObjectsWiring objects) {
    Database database = assembly.database();
    PublishingService publishing =
        new PublishingService(database, assembly.limits(), new StreamFeed()::apply);
    publishing.bindTo(assembly.metrics());
    sites.serveRelays(publishing);
    StreamCatalog streams = new StreamCatalog(database, sites.authority());
    new StreamRoutes(streams, assembly.data().temporary()).addTo(assembly.api());
    return streams;
  }
}
