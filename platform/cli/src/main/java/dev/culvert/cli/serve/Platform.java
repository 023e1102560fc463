package dev.culvert.cli.serve;

import com.github.kagkarlsson.scheduler.Scheduler;
import dev.culvert.cli.Version;
import dev.culvert.server.access.AccessRoutes;
import dev.culvert.server.api.ErrorReplies;
import dev.culvert.server.api.HttpServer;
import dev.culvert.server.builds.BuildRoutes;
import dev.culvert.server.health.HealthCatalog;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.transforms.TransformCatalog;
import dev.culvert.store.access.Tokens;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Claims;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.worker.builds.BuildLoop;
import dev.culvert.worker.builds.RetryRule;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the platform together and runs it. */
final class Platform {
  private static final Logger LOG = LoggerFactory.getLogger(Platform.class);

  private Platform() {}

  static void runUntilSignalled(ServeSettings settings, String searchPath)
      throws IOException, InterruptedException {
    try (Lifetime lifetime = new Lifetime()) {
      Runtime.getRuntime().addShutdownHook(new Thread(lifetime::close, "shutdown"));
      DataDirectory data = lifetime.own(DataDirectory.open(settings.data()));
      String url =
          settings.databaseUrl() != null
              ? settings.databaseUrl()
              : lifetime.own(PrivateCluster.start(data, searchPath)).url();
      Assembly assembly = new Assembly(settings, data, lifetime.own(Database.open(url)), lifetime);
      wire(assembly);
      start(assembly);
      new CountDownLatch(1).await();
    } catch (RuntimeException e) {
      throw new CulvertException(ErrorReplies.explain(e), false, e);
    }
  }

  private static void wire(Assembly assembly) throws IOException {
    wireCore(assembly);
    DatasetsWiring datasets = new DatasetsWiring(assembly);
    ObjectsWiring objects = new ObjectsWiring(assembly, datasets);
    RelayRole relay = new RelayRole(assembly);
    StreamCatalog streams = StreamsWiring.wire(assembly, relay, datasets, objects);
    relay.start();
    AutomationsWiring automations = new AutomationsWiring(assembly);
    ConnectivityWiring.Services sources = ConnectivityWiring.wire(assembly, relay, datasets);
    TransformCatalog transforms = TransformsWiring.wire(assembly, datasets, objects);
    HealthCatalog health = HealthWiring.wire(assembly, datasets);

    ConsoleWiring console = new ConsoleWiring(assembly);
    console.addOverview(relay.agents(), streams, health, automations, objects);
    console.addSources(relay.agents(), sources);
    console.addData(datasets, transforms, health);
    console.addObjects(objects, datasets, streams);
    console.addAutomations(automations);
  }

  private static void wireCore(Assembly assembly) {
    Database database = assembly.database();
    Limits limits = assembly.limits();
    String adminToken = assembly.data().adminToken();
    database.useTransaction(handle -> Tokens.setAdmin(handle, adminToken));
    new AccessRoutes(database).addTo(assembly.api());
    new BuildRoutes(database).addTo(assembly.api());
    assembly.every(
        Duration.ofSeconds(2),
        "end-hopeless-builds",
        () -> database.useTransaction(handle -> Claims.endHopeless(handle, limits)));
    Duration history = Duration.ofDays(limits.get(Limit.BUILD_DAYS));
    assembly.every(
        Duration.ofHours(1),
        "expire-builds",
        () -> database.execute(handle -> Builds.expire(handle, history)));
    new JvmMemoryMetrics().bindTo(assembly.metrics());
    new JvmThreadMetrics().bindTo(assembly.metrics());
    new FileDescriptorMetrics().bindTo(assembly.metrics());
  }

  private static void start(Assembly assembly) {
    ServeSettings settings = assembly.settings();
    Database database = assembly.database();
    assembly.own(
        BuildLoop.start(database, settings.limits(), RetryRule.STANDARD, assembly.runners()));
    Scheduler scheduler =
        Scheduler.create(database.dataSource())
            .startTasks(assembly.recurring())
            .pollingInterval(Duration.ofSeconds(1))
            .heartbeatInterval(Duration.ofSeconds(5))
            .shutdownMaxWait(Duration.ofSeconds(5))
            .threads(4)
            .build();
    scheduler.start();
    assembly.own(scheduler::stop);
    assembly.data().announce(settings.localUrl());
    assembly.own(
        HttpServer.start(
            new HttpServer.Settings(
                settings.listen(), settings.certificate(), settings.limits(), Version.current()),
            database,
            assembly.api().routes(),
            ConsoleWiring.console(assembly)::mountOn,
            assembly.metrics()));
    LOG.info(
        "Culvert {} is ready at {}; agents dial {}; the admin's token is in {}/admin.token",
        Version.current(),
        settings.localUrl(),
        settings.relayAddress(),
        assembly.data().path());
  }
}
