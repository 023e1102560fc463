package dev.culvert.serve;

import static dev.culvert.serve.ProcessRole.RELAY;
import static dev.culvert.serve.ProcessRole.SERVER;
import static dev.culvert.serve.ProcessRole.WORKER;

import com.google.common.base.Joiner;
import com.google.common.base.Suppliers;
import dev.culvert.cli.Version;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.datasets.storage.Place;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.serve.metrics.ProcessMetrics;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.api.ErrorReplies;
import dev.culvert.server.api.HttpServer;
import dev.culvert.server.api.Probes;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.keys.HeldKey;
import dev.culvert.store.keys.KeyUse;
import io.grpc.Channel;
import io.grpc.Server;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts this process's roles together and runs them. */
final class ServeProcess {
  private static final Logger LOG = LoggerFactory.getLogger(ServeProcess.class);

  private final ServeSettings settings;
  private final Lifetime lifetime;
  private final DataDirectory data;
  private final Routine routine;
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Runnable> readiness = new CopyOnWriteArrayList<>();
  private final Probes probes = new Probes(() -> readiness.forEach(Runnable::run), metrics);

  private ServeProcess(ServeSettings settings, Lifetime lifetime) throws IOException {
    this.settings = settings;
    this.lifetime = lifetime;
    data = lifetime.own(DataDirectory.open(settings.data()));
    routine = lifetime.own(new Routine());
    ProcessMetrics.bind(metrics, settings.roles(), data.path());
  }

  static void runUntilSignalled(ServeSettings settings, String searchPath)
      throws IOException, InterruptedException {
    try (Lifetime lifetime = new Lifetime()) {
      Runtime.getRuntime().addShutdownHook(new Thread(lifetime::close, "shutdown"));
      new ServeProcess(settings, lifetime).run(searchPath);
    } catch (RuntimeException e) {
      throw new CulvertException(ErrorReplies.explain(e), false, e);
    }
  }

  private void run(String searchPath) throws IOException, InterruptedException {
    NodeKeys.refuseThoseOfOtherRoles(settings, data);
    if (!settings.has(SERVER)) {
      readiness.add(routine::requireStarted);
      // Before the rest, which may have to wait for a server.
      lifetime.own(HttpServer.startWithoutApi(settings.http(), probes));
    }
    if (settings.has(SERVER) || settings.has(WORKER)) {
      String url =
          settings.databaseUrl() != null
              ? settings.databaseUrl()
              : lifetime.own(PrivateCluster.start(data, searchPath)).url();
      Database database = lifetime.own(Database.open(url, settings.limits()));
      // Again, so that it stops before the database does, and does not report that as an outage.
      lifetime.own(routine);
      boolean datasetsHere =
          settings.storage().place(data).equals(new Place.Directory(data.datasets()));
      data.noteOutside(settings.databaseUrl() != null, !datasetsHere);
      ProcessMetrics.bindPool(metrics, database);
      readiness.add(() -> database.execute(handle -> handle.execute("SELECT 1")));
      start(new NodeContext(settings, data, database, lifetime, routine, metrics));
    }
    if (settings.has(RELAY) && !settings.has(SERVER)) {
      readiness.add(new StandaloneRelay(settings, data, lifetime, routine, metrics)::requireServer);
    }
    routine.started();
    LOG.info("Culvert {} is ready at {}{}", Version.current(), settings.localUrl(), particulars());
    throw routine.awaitRefusal();
  }

  private void start(NodeContext context) {
    NodeKeys keys = new NodeKeys(context);
    if (settings.has(SERVER)) {
      startServer(context, keys);
    } else {
      startWorker(context, keys);
    }
  }

  private void startWorker(NodeContext context, NodeKeys keys) {
    HeldKey sealingKey = keys.hold(KeyUse.PASSWORDS);
    DatasetsWiring datasets = new DatasetsWiring(context);
    NodeCertificate certificate = NodeCertificate.requested(context, sealingKey);
    WorkerRole worker =
        new WorkerRole(
            context, datasets.datasets(), sqlProcesses(context), sealingKey, certificate);
    context.node().attend(context, openInternalPort(context, () -> certificate));
    worker.takeBuilds();
  }

  /**
   * With the worker and the relay, if this process has them. Among the three, calls stay inside.
   */
  private void startServer(NodeContext context, NodeKeys keys) {
    CertificateAuthority authority = keys.authority();
    HeldKey automationsKey = keys.hold(KeyUse.SIGNING_SECRETS);
    HeldKey sealingKey = settings.has(WORKER) ? keys.hold(KeyUse.PASSWORDS) : null;
    ServerRole.Secrets secrets =
        new ServerRole.Secrets(authority, automationsKey, keys.pin(sealingKey));
    keys.installAdminToken();
    Supplier<NodeCertificate> certificate =
        Suppliers.memoize(() -> NodeCertificate.issued(routine, authority, new Peer.Server()));

    DatasetsWiring datasets = new DatasetsWiring(context);
    SqlProcesses processes = sqlProcesses(context);
    WorkerRole worker =
        sealingKey == null
            ? null
            : new WorkerRole(
                context,
                datasets.datasets(),
                processes,
                sealingKey,
                NodeCertificate.issued(routine, authority, new Peer.Worker()));
    Channel toWorker =
        worker == null
            ? ServerRole.toWorkers(context, certificate.get())
            : context.inProcess(worker.services());
    ServerRole server = new ServerRole(context, secrets, datasets, processes, toWorker);

    HostPort internalAddress = openInternalPort(context, certificate);
    context.node().attend(context, internalAddress);
    server.start(internalAddress);
    if (worker != null) {
      worker.takeBuilds();
    }
    server.serveApi(probes);
  }

  private SqlProcesses sqlProcesses(NodeContext context) {
    return context.own(new SqlProcesses(data.temporary(), settings.limits()));
  }

  /** Returns what the others dial, or null if the port stays shut. */
  private @Nullable HostPort openInternalPort(
      NodeContext context, Supplier<NodeCertificate> certificate) {
    RoleSettings roles = settings.roleSettings();
    if (roles.internalListen() == null) {
      return null;
    }
    Server port = context.internalPort().open(roles.internalListen(), certificate.get());
    context.own(port::shutdownNow);
    return roles.dialled(port.getPort());
  }

  private String particulars() {
    return (settings.split() ? " as " + Joiner.on(" and ").join(settings.roles()) : "")
        + (settings.has(SERVER) && settings.has(RELAY)
            ? "; agents dial " + settings.relayAddress()
            : "")
        + (settings.has(SERVER) ? "; the admin's token is in " + data.path() + "/admin.token" : "");
  }
}
