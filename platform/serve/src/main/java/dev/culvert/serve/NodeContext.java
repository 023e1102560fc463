package dev.culvert.serve;

import dev.culvert.proto.wire.Backoff;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.api.Api;
import dev.culvert.server.console.Menu;
import dev.culvert.server.console.Pages;
import dev.culvert.server.console.overview.OverviewContributors;
import dev.culvert.server.console.parts.Drafts;
import dev.culvert.server.definitions.DefinitionKinds;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.nodes.Nodes;
import dev.culvert.store.tasks.LeasedTask;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What a server's or worker's features are built from, and where each registers its definitions,
 * routes, pages, menu entry, overview nodes and background work.
 */
final class NodeContext {
  private final ServeSettings settings;
  private final DataDirectory data;
  private final Database database;
  private final Lifetime lifetime;
  private final Api api = new Api();
  private final Pages pages = new Pages();
  private final DefinitionKinds definitions = new DefinitionKinds();
  private final OverviewContributors overview = new OverviewContributors();
  private final Routine routine;
  private final PrometheusMeterRegistry metrics;
  private final LocalNode node;
  private final InternalPort internalPort;
  private final List<LeasedTask> recurring = new ArrayList<>();

  NodeContext(
      ServeSettings settings,
      DataDirectory data,
      Database database,
      Lifetime lifetime,
      Routine routine,
      PrometheusMeterRegistry metrics) {
    this.settings = settings;
    this.data = data;
    this.database = database;
    this.lifetime = lifetime;
    this.routine = routine;
    this.metrics = metrics;
    node = new LocalNode(settings, data);
    internalPort = new InternalPort(database);
  }

  ServeSettings settings() {
    return settings;
  }

  boolean has(ProcessRole role) {
    return settings.has(role);
  }

  Limits limits() {
    return settings.limits();
  }

  DataDirectory data() {
    return data;
  }

  Database database() {
    return database;
  }

  Api api() {
    return api;
  }

  Pages pages() {
    return pages;
  }

  DefinitionKinds definitions() {
    return definitions;
  }

  Menu menu() {
    return pages.menu();
  }

  OverviewContributors overview() {
    return overview;
  }

  Drafts drafts() {
    return new Drafts(database, limits());
  }

  PrometheusMeterRegistry metrics() {
    return metrics;
  }

  Routine routine() {
    return routine;
  }

  LocalNode node() {
    return node;
  }

  InternalPort internalPort() {
    return internalPort;
  }

  /** Where the processes with that role listen for the others, if they are up. */
  List<HostPort> addressesOf(ProcessRole role) {
    return database.query(handle -> Nodes.addresses(handle, role.toString(), true)).stream()
        .map(HostPort::parse)
        .toList();
  }

  /** A way to services of another role in this process, which uses no port. */
  Channel inProcess(List<BindableService> services) {
    String name = InProcessServerBuilder.generateName();
    InProcessServerBuilder builder = InProcessServerBuilder.forName(name);
    services.forEach(builder::addService);
    try {
      Server server = builder.build().start();
      own(server::shutdownNow);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ManagedChannel channel = InProcessChannelBuilder.forName(name).build();
    own(channel::shutdownNow);
    return channel;
  }

  /** Has one of the platform's servers do the work, again and again with a pause between. */
  void every(Duration pause, String name, Runnable work) {
    Backoff backoff = new Backoff(Duration.ofMinutes(1), pause);
    recurring.add(new LeasedTask(name, pause, backoff::delay, lease -> work.run()));
  }

  /** Closes the part when {@code serve} ends, before those that were made earlier. */
  <T extends AutoCloseable> T own(T part) {
    return lifetime.own(part);
  }

  List<LeasedTask> recurring() {
    return recurring;
  }
}
