package dev.culvert.bench.scale;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Node;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.RenewingIdentity;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.relay.Listener;
import dev.culvert.relay.Rig;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.store.database.Database;
import dev.culvert.testing.PostgresServer;
import dev.culvert.worker.tunnel.RelayTunnels;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A relay process with many agents: idle, then with busy tunnels, then killed and started again.
 */
final class RelayLoad {
  private static final int HEAP_MB = 512;

  /**
   * Linux shares the cores among sessions, and then among their threads. In this JVM's session the
   * relay would get one share beside those of 2,000 agents, which really have cores of their own.
   */
  private static final List<String> OWN_SESSION = List.of("setsid");

  private final Node relay;
  private final Map<String, Usage> others;
  private final Fleet fleet;
  private final int agents;
  private final Duration window;
  private final Report report;
  private final Figures figures;

  private RelayLoad(
      Cluster cluster,
      PostgresServer postgres,
      int agents,
      Duration window,
      Report report,
      Figures figures)
      throws IOException {
    long postmaster =
        Long.parseLong(Files.readAllLines(postgres.home().resolve("data/postmaster.pid")).get(0));
    this.relay = cluster.relay(0);
    this.others =
        new TreeMap<>(
            Map.of(
                "the server",
                usage(cluster.server(0)),
                "PostgreSQL",
                new Usage(ProcessHandle.of(postmaster).orElseThrow())));
    this.fleet = new Fleet(cluster.newOntology());
    this.agents = agents;
    this.window = window;
    this.report = report;
    this.figures = figures;
  }

  static void measure(int agents, int tunnels, Duration window, Report report, Figures figures)
      throws Exception {
    Clock clock = Clock.systemUTC();
    try (PostgresServer postgres = PostgresServer.start();
        Listener listener = Traffic.source();
        Cluster cluster =
            Cluster.of(1, 1, 0)
                .postgres(postgres)
                .under(OWN_SESSION)
                .forBenchmark("-Xmx" + HEAP_MB + "m")
                .start();
        Database database = Database.open(cluster.storeUrl())) {
      CertificateAuthority authority =
          CertificateAuthority.open(cluster.server(0).data().resolve("keys/authority.pem"), clock);
      RenewingIdentity identity =
          new RenewingIdentity(key -> authority.issue(new Peer.Worker(), key), clock);
      try (RelayTunnels worker = new RelayTunnels(database, identity, Liveness.DEFAULT, clock)) {
        HostPort source = Rig.local(listener.port());
        RelayLoad load = new RelayLoad(cluster, postgres, agents, window, report, figures);
        load.fleet.enroll(agents, source);
        load.idle();
        load.stored(database);
        try (Traffic stalled =
            load.busy(tunnels, number -> worker.open(load.fleet.route(number, source)))) {
          load.restart();
        }
        worker.open(load.fleet.route(0, source)).close();
      }
    }
  }

  private static Usage usage(Node node) {
    return new Usage(node.daemon().process().toHandle());
  }

  private void idle() throws Exception {
    Usage usage = usage(relay);
    double heapAlone = usage.heap();
    figures.add("Relay's heap after GC, with no agent", heapAlone, "MB");
    figures.add("Relay's resident memory, with no agent", usage.memory("VmRSS"), "MB");
    fleet.start();
    double heap = usage.heap();
    figures.add("Relay's heap after GC, agents idle", heap, "MB");
    figures.add("Relay's heap for each idle agent", (heap - heapAlone) * 1e3 / agents, "KB");
    figures.add("Relay's resident memory, agents idle", usage.memory("VmRSS"), "MB");
    // The compilers finish their work first.
    Thread.sleep(window.toMillis() / 2);
    watch("agents idle");
    figures.add("Listing all agents", Report.seconds(fleet::online) * 1e3, "ms");
  }

  /** Returns the relay's seconds of CPU in one window. */
  private double watch(String during) throws Exception {
    Map<String, Usage> all = new LinkedHashMap<>(Map.of("the relay", usage(relay)));
    all.putAll(others);
    Map<String, Double> before = Map.copyOf(Maps.transformValues(all, Usage::cpu));
    double seconds = Report.seconds(() -> Thread.sleep(window.toMillis()));
    Map<String, Double> used =
        new LinkedHashMap<>(
            Maps.transformEntries(all, (name, usage) -> usage.cpu() - before.get(name)));
    used.forEach(
        (name, cpu) ->
            figures.add("CPU of " + name + ", " + during, 100 * cpu / seconds, "% of a core"));
    return used.get("the relay");
  }

  private void stored(Database database) {
    String size =
        """
        SELECT sum(pg_total_relation_size(name::regclass))
        FROM unnest('{resource, agent, agent_box, agent_token, agent_session}'::text[]) name
        """;
    long bytes = database.query(handle -> handle.select(size).mapTo(Long.class).one());
    figures.add("PostgreSQL's tables for each agent", bytes / 1e3 / agents, "KB");
  }

  private Traffic busy(int tunnels, IntFunction<Socket> open) throws Exception {
    Usage usage = usage(relay);
    double cpuBefore = usage.cpu();
    Traffic traffic = new Traffic(tunnels, open);
    figures.add(
        "CPU of the relay to open a tunnel", (usage.cpu() - cpuBefore) * 1e3 / tunnels, "ms");
    traffic.start();
    Thread.sleep(window.toMillis() / 2);

    long[] before = traffic.delivered();
    long start = System.nanoTime();
    double cpu = watch("tunnels busy");
    double seconds = (System.nanoTime() - start) / 1e9;
    long[] after = traffic.delivered();
    double[] each =
        IntStream.range(0, tunnels).mapToDouble(n -> (after[n] - before[n]) / 1e6).toArray();
    double megabytes = Arrays.stream(each).sum();
    figures.add("All tunnels together", megabytes / seconds, "MB/s");
    figures.add("Carried for each second of the relay's CPU", megabytes / cpu, "MB");
    report.add(
        "Slowest of " + tunnels + " busy tunnels",
        "MB/s",
        Report.percentile(0, each) / seconds,
        "the median one",
        Report.median(each) / seconds,
        Report.Target.atLeast(0.5));
    figures.add(
        "Opening one more tunnel meanwhile",
        Report.seconds(() -> open.apply(tunnels).close()),
        "s");
    report.add(
        "Relay's heap after GC, " + agents + " agents and " + tunnels + " busy tunnels",
        "MB",
        usage.heap(),
        "budget",
        HEAP_MB,
        Report.Target.atMost(1));
    figures.add("Relay's resident memory, tunnels busy", usage.memory("VmRSS"), "MB");

    traffic.stall();
    Thread.sleep(window.toMillis() / 4);
    figures.add(
        "Relay's peak resident memory, with every reader stopped", usage.memory("VmHWM"), "MB");
    assertThat(traffic.broken()).as("tunnels that broke").isZero();
    assertThat(relay.daemon().log()).as("the relay's log").doesNotContain("has left");
    assertThat(fleet.online()).as("agents online").isEqualTo(agents);
    return traffic;
  }

  /** A relay is ready after its first report, which has replaced the sessions of its last life. */
  private void restart() throws Exception {
    double seconds =
        Report.seconds(
            () -> {
              relay.kill();
              relay.start().awaitReady();
              fleet.awaitOnline(agents);
            });
    assertThat(relay.get("/metrics").body()).contains("culvert_relay_agents " + agents + ".0");
    report.add(
        "All " + agents + " agents online after kill -9 of the relay",
        "s",
        seconds,
        "budget",
        60,
        Report.Target.atMost(1));
    figures.add("CPU of the relay to start and take them back", usage(relay).cpu(), "s");
  }
}
