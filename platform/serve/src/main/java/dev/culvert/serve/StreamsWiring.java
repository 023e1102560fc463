package dev.culvert.serve;

import dev.culvert.objects.writing.StreamFeed;
import dev.culvert.server.streams.PublishingService;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamRoutes;
import dev.culvert.store.database.Database;

/** Wires streams: publishing through the relay, and their routes. */
final class StreamsWiring {
  private StreamsWiring() {}

  static StreamCatalog wire(NodeContext context, AgentsWiring sites, ObjectsWiring objects) {
    Database database = context.database();
    PublishingService publishing =
        new PublishingService(database, context.limits(), new StreamFeed()::apply);
    publishing.bindTo(context.metrics());
    sites.serveRelays(publishing);
    StreamCatalog streams = new StreamCatalog(database, sites.authority());
    new StreamRoutes(streams, context.data().temporary()).addTo(context.api());
    return streams;
  }
}
