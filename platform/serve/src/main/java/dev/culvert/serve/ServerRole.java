package dev.culvert.serve;

import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.FailoverChannel;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.serve.metrics.PlatformMetrics;
import dev.culvert.server.access.AccessRoutes;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.api.HttpServer;
import dev.culvert.server.api.Probes;
import dev.culvert.server.automations.effects.SigningSecrets;
import dev.culvert.server.builds.BuildRoutes;
import dev.culvert.server.health.HealthCatalog;
import dev.culvert.server.nodes.KeyRoutes;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.transforms.TransformCatalog;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Claims;
import dev.culvert.store.database.Database;
import dev.culvert.store.keys.HeldKey;
import dev.culvert.store.keys.PinnedKey;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.tasks.TaskScheduler;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Wires a server: the API, the console, what relays call, and the platform's recurring work. */
final class ServerRole {
  private static final int UPKEEP_THREADS = 4;

  private final Assembly assembly;
  private final AgentsWiring sites;

  /** The keys that only a server has. */
  record Secrets(CertificateAuthority authority, HeldKey automations, PinnedKey sealing) {}

  ServerRole(
      Assembly assembly,
      Secrets secrets,
      DatasetsWiring datasets,
      SqlProcesses processes,
      Channel worker) {
    this.assembly = assembly;
    wireCore();
    ObjectsWiring objects = new ObjectsWiring(assembly, datasets);
    sites = new AgentsWiring(assembly, secrets.authority(), secrets.sealing());
    StreamCatalog streams = StreamsWiring.wire(assembly, sites, objects);
    SigningSecrets signing = new SigningSecrets(secrets.automations());
    AutomationsWiring automations = new AutomationsWiring(assembly, signing);
    ConnectivityWiring.Services sources =
        ConnectivityWiring.wire(assembly, secrets.sealing(), worker, processes);
    TransformCatalog transforms = TransformsWiring.wire(assembly, datasets, objects, processes);
    HealthCatalog health = HealthWiring.wire(assembly, datasets);
    new KeyRoutes(assembly.database(), worker, signing).addTo(assembly.api());

    ConsoleWiring console = new ConsoleWiring(assembly);
    console.addOverview(sites.agents(), streams, health, automations, objects);
    console.addSources(sites.agents(), sources);
    console.addData(datasets, transforms, health);
    console.addObjects(objects, datasets, streams);
    console.addAutomations(automations);
  }

  /** The way to the workers of other processes. A call throws at once if none answers. */
  static Channel toWorkers(Assembly assembly, OwnCertificate own) {
    // A process that is a server too shows that certificate, and could issue itself the other.
    FailoverChannel workers =
        assembly.own(
            new FailoverChannel(
                "worker",
                () -> assembly.addressesOf(ProcessRole.WORKER),
                InternalTls.client(
                    Fingerprint.of(own.get().authority()),
                    peer -> peer instanceof Peer.Worker || peer instanceof Peer.Server,
                    own)));
    return ClientInterceptors.intercept(
        workers,
        new ClientInterceptor() {
          @Override
          public <Q, R> ClientCall<Q, R> interceptCall(
              MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
            workers.require();
            return next.newCall(method, options);
          }
        });
  }

  /** Opens the relay, if this process has one, and begins the recurring work. */
  void start(@Nullable HostPort internalAddress) {
    sites.start(internalAddress);
    assembly.own(
        new TaskScheduler(
                assembly.database(),
                assembly.limits(),
                "upkeep",
                UPKEEP_THREADS,
                assembly::recurring)
            .start());
  }

  void serveApi(Probes probes) {
    ServeSettings settings = assembly.settings();
    assembly.data().announce(settings.localUrl());
    assembly.own(
        HttpServer.start(
            settings.http(),
            assembly.database(),
            assembly.api().routes(),
            ConsoleWiring.console(assembly)::mountOn,
            probes));
  }

  private void wireCore() {
    Database database = assembly.database();
    Limits limits = assembly.limits();
    PlatformMetrics.bind(assembly.metrics(), database);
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
    assembly.every(
        Duration.ofHours(1), "forget-tasks", () -> database.execute(TaskScheduler::forgetUnused));
  }
}
