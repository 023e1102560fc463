package dev.culvert.cli.serve;

import com.google.common.primitives.Ints;
import dev.culvert.server.connectivity.ConnectionSetup;
import dev.culvert.server.connectivity.ConnectivityRoutes;
import dev.culvert.server.connectivity.Exploration;
import dev.culvert.server.connectivity.ImportSetup;
import dev.culvert.server.connectivity.Inventory;
import dev.culvert.server.connectivity.SourceClient;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.connectivity.PasswordOpener;
import dev.culvert.store.connectivity.PasswordSealer;
import dev.culvert.store.connectivity.Reconciliations;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.worker.imports.ImportRunner;
import dev.culvert.worker.imports.StoredSources;
import dev.culvert.worker.sources.SourceCallsEndpoint;
import dev.culvert.worker.sources.Sources;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;

/** Wires sources: their definitions, the import build, and the worker's tests of them. */
final class ConnectivityWiring {
  /** The server's side of sources. */
  record Services(
      Inventory inventory,
      ConnectionSetup connections,
      Exploration exploration,
      ImportSetup imports) {}

  private ConnectivityWiring() {}

  static Services wire(Assembly assembly, RelayRole relay, DatasetsWiring datasets)
      throws IOException {
    PasswordOpener passwords = PasswordOpener.load(assembly.data().keys().resolve("sealing.key"));
    Channel worker = wireWorker(assembly, passwords, relay, datasets);
    return wireServer(assembly, new PasswordSealer(passwords.publicKey()), worker);
  }

  /** Returns the server's way to the worker. */
  private static Channel wireWorker(
      Assembly assembly, PasswordOpener passwords, RelayRole relay, DatasetsWiring datasets)
      throws IOException {
    Database database = assembly.database();
    Limits limits = assembly.limits();
    Sources sources = new Sources();
    StoredSources directory = new StoredSources(database, passwords, relay.tunnels());
    assembly.runBuilds(
        BuildKind.IMPORT,
        new ImportRunner(
            database, datasets.datasets(), sources, directory, limits, Clock.systemUTC()));

    String name = InProcessServerBuilder.generateName();
    SourceCallsEndpoint endpoint =
        new SourceCallsEndpoint(
            sources,
            directory,
            Ints.saturatedCast(limits.get(Limit.IMPORT_COLUMNS)),
            Ints.saturatedCast(limits.get(Limit.IMPORT_VALUE_BYTES)));
    Server server = InProcessServerBuilder.forName(name).addService(endpoint).build().start();
    assembly.own(server::shutdownNow);
    ManagedChannel channel = InProcessChannelBuilder.forName(name).build();
    assembly.own(channel::shutdownNow);
    return channel;
  }

  private static Services wireServer(Assembly assembly, PasswordSealer sealer, Channel worker) {
    Database database = assembly.database();
    SourceClient sources = new SourceClient(database, worker);
    Services services =
        new Services(
            new Inventory(database),
            new ConnectionSetup(database, sources, sealer),
            new Exploration(database, sources),
            new ImportSetup(database, sources, assembly.limits()));
    ConnectivityRoutes.addTo(assembly.api(), services.inventory());
    ConnectivityRoutes.addTo(assembly.api(), services.connections());
    ConnectivityRoutes.addTo(assembly.api(), services.exploration());
    ConnectivityRoutes.addTo(assembly.api(), services.imports());
    assembly.every(
        Duration.ofMinutes(10),
        "reconcile-imports",
        new Reconciliations(database, Clock.systemUTC())::requestDue);
    return services;
  }
}
