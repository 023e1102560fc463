package dev.culvert.serve;

import dev.culvert.objects.writing.StreamFeed;
import dev.culvert.server.console.Menu;
import dev.culvert.server.console.streams.StreamOverview;
import dev.culvert.server.console.streams.StreamPages;
import dev.culvert.server.streams.PublishingService;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamRoutes;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.ResourceKind;

/** Wires streams: publishing through the relay, and their routes and pages. */
final class StreamsWiring {
  private StreamsWiring() {}

  static void wire(NodeContext context, AgentsWiring sites, ObjectsWiring objects) {
    Database database = context.database();
    PublishingService publishing =
        new PublishingService(database, context.limits(), new StreamFeed()::apply);
    publishing.bindTo(context.metrics());
    sites.serveRelays(publishing);
    StreamCatalog streams = new StreamCatalog(database, sites.authority());
    context.definitions().add(streams);
    new StreamRoutes(streams, context.data().temporary()).addTo(context.api());
    new StreamPages(database, streams, objects.datasources(), context.drafts())
        .addTo(context.pages());
    context.menu().add(Menu.Group.CONNECT, 40, ResourceKind.STREAM);
    context.overview().nodes(ResourceKind.STREAM, new StreamOverview(streams));
  }
}
