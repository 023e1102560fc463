package dev.culvert.serve;

import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.server.connectivity.ConnectionSetup;
import dev.culvert.server.connectivity.ConnectivityRoutes;
import dev.culvert.server.connectivity.Exploration;
import dev.culvert.server.connectivity.ImportSetup;
import dev.culvert.server.connectivity.Inventory;
import dev.culvert.server.connectivity.SourceClient;
import dev.culvert.store.connectivity.Reconciliations;
import dev.culvert.store.connectivity.RemovalHolds;
import dev.culvert.store.database.Database;
import dev.culvert.store.keys.Sealer;
import io.grpc.Channel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Wires sources: their definitions, and the questions that a worker is asked about them. */
final class ConnectivityWiring {
  /** The server's side of sources. */
  record Services(
      Inventory inventory,
      ConnectionSetup connections,
      Exploration exploration,
      ImportSetup imports) {}

  private ConnectivityWiring() {}

  static Services wire(NodeContext context, Sealer sealer, Channel worker, SqlProcesses processes) {
    Database database = context.database();
    SourceClient sources = new SourceClient(database, worker);
    Services services =
        new Services(
            new Inventory(database),
            new ConnectionSetup(database, sources, sealer, context.limits()),
            new Exploration(database, sources),
            new ImportSetup(database, sources, processes, context.limits()));
    ConnectivityRoutes.addTo(context.api(), services.inventory());
    ConnectivityRoutes.addTo(context.api(), services.connections());
    ConnectivityRoutes.addTo(context.api(), services.exploration());
    ConnectivityRoutes.addTo(context.api(), services.imports());
    context.every(
        Duration.ofMinutes(10),
        "reconcile-imports",
        new Reconciliations(database, Clock.systemUTC())::requestDue);
    context.every(
        Duration.ofSeconds(5),
        "confirm-removals",
        () -> RemovalHolds.requestDue(database, Instant.now()));
    return services;
  }
}
