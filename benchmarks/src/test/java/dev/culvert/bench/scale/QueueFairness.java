package dev.culvert.bench.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.store.database.Database;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How long one ontology's build waits while another has a long queue, of slow or quick builds. */
final class QueueFairness {
  /** Enough that the limit for each connection leaves no slot of the worker free. */
  private static final int CONNECTIONS = 4;

  private static final int TURNS = 9;

  private final Database store;
  private final Plant crowd;
  private final Plant other;

  private QueueFairness(Database store, Plant crowd, Plant other) {
    this.store = store;
    this.crowd = crowd;
    this.other = other;
  }

  static void measure(int builds, Report report, Figures figures) throws Exception {
    try (Platform platform = Platform.forBenchmark("-Xmx512m");
        Database store = Database.open(platform.storeUrl());
        Plant crowd = Plant.direct(platform, PostgresServer.shared());
        Plant other = Plant.direct(platform, PostgresServer.shared())) {
      new QueueFairness(store, crowd, other).run(builds, report, figures);
    }
  }

  private void run(int builds, Report report, Figures figures) throws Exception {
    other.define("one", "SELECT 1 AS n");
    // Until the compilers have warmed up, so that the idle figure is a fair peer.
    IntStream.range(0, 5).forEach(round -> turns());
    Turn idle = turns();

    // Each of the crowd's builds reads this table, and so lasts for as long as it says.
    crowd.sql("CREATE TABLE pace AS SELECT 3600 AS seconds");
    fill(builds);
    await().atMost(Duration.ofMinutes(2)).until(() -> count("QUEUED") == builds);
    figures.add("Slow builds running", count("RUNNING"), "");
    Turn slow = turns();
    assertThat(count("QUEUED")).as("builds still queued").isEqualTo(builds);

    crowd.sql("UPDATE pace SET seconds = 0");
    List<String> running =
        store.query(
            h ->
                h.select("SELECT rid FROM build WHERE status = 'RUNNING'")
                    .mapTo(String.class)
                    .list());
    long start = System.nanoTime();
    running.forEach(rid -> crowd.cli().json("builds cancel", rid));
    Turn quick = turns();
    assertThat(count("QUEUED")).as("builds still queued; raise builds=N").isPositive();
    await().atMost(Duration.ofMinutes(10)).until(() -> count("QUEUED") + count("RUNNING") == 0);
    double drain = (System.nanoTime() - start) / 1e9;
    assertThat(count("FAILED")).as("builds that failed").isZero();

    String queued = builds + " queued";
    report.add(
        "A build, from request to end, beside " + queued + " slow builds",
        "ms",
        slow.total(),
        "idle",
        idle.total(),
        Report.Target.atMost(3));
    report.add(
        "The same beside " + queued + " quick builds",
        "ms",
        quick.total(),
        "all of those",
        drain * 1e3,
        Report.Target.atMost(0.05));
    figures.add("A build's wait in the queue, idle", idle.waited(), "ms");
    figures.add("Its wait beside the slow builds", slow.waited(), "ms");
    figures.add("Its wait beside the quick builds", quick.waited(), "ms");
    figures.add(
        "Quick builds, with source and platform on this machine", builds / drain, "a second");
  }

  /** Leaves the worker full, and this many builds queued behind. */
  private void fill(int builds) {
    IntStream.range(0, CONNECTIONS)
        .forEach(n -> crowd.connect("source-" + n, crowd.server().port(), DatabaseServer.PASSWORD));
    for (int n = 0; n < builds || count("QUEUED") < builds; n++) {
      String connection = "source-" + n % CONNECTIONS;
      String query = "SELECT 1 AS n FROM pace, pg_sleep(seconds)";
      crowd
          .cli()
          .put(
              "connectivity import",
              Map.of("apiName", "i" + n, "importMode", "SNAPSHOT", "query", query),
              connection);
      crowd.cli().json("connectivity execute", connection, "i" + n);
    }
  }

  private int count(String status) {
    return store.query(
        h ->
            h.select("SELECT count(*) FROM build WHERE status = ?", status)
                .mapTo(Integer.class)
                .one());
  }

  /** In milliseconds from the request. */
  private record Turn(double waited, double total) {}

  /** The medians of some builds of the other ontology, one after another. */
  private Turn turns() {
    List<Turn> turns = Stream.generate(this::turn).limit(TURNS).toList();
    return new Turn(
        Report.median(turns.stream().mapToDouble(Turn::waited).toArray()),
        Report.median(turns.stream().mapToDouble(Turn::total).toArray()));
  }

  private Turn turn() {
    String rid =
        await()
            .atMost(Duration.ofMinutes(2))
            .pollDelay(Duration.ZERO)
            .until(() -> other.execute("one").path("rid").asText(), ended -> true);
    String times =
        """
        SELECT extract(epoch FROM started_at - queued_at), extract(epoch FROM ended_at - queued_at)
        FROM build WHERE rid = ?
        """;
    return store.query(
        h ->
            h.select(times, rid)
                .map((row, context) -> new Turn(row.getDouble(1) * 1e3, row.getDouble(2) * 1e3))
                .one());
  }
}
