package dev.culvert.bench.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Client;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;

/** The same work among 1,000,000 objects and among 10,000, taking turns; the median of each. */
final class ScaleBench {
  private static final int SYNCS = 15;
  private static final int READS = 600;

  private final Orders large;
  private final Orders small;
  private final Report report;
  private final Random random = new Random(1);
  private final Map<Orders, List<String>> pageTokens = new HashMap<>();

  private ScaleBench(Orders large, Orders small, Report report) {
    this.large = large;
    this.small = small;
    this.report = report;
  }

  static void run(Orders large, Orders small, Report report) {
    new ScaleBench(large, small, report).run();
  }

  private void run() {
    for (Orders orders : List.of(large, small)) {
      orders.firstSync();
      pageTokens.put(orders, tokensAcross(orders));
    }
    compare("100 changed rows", SYNCS, Orders::syncHundredChanges);
    compare(
        "One object",
        READS,
        orders -> read(orders, "/" + Orders.key(1 + random.nextInt(orders.count())), 1));
    compare("A page of 100", READS, orders -> read(orders, "?pageToken=" + token(orders), 100));

    long start = System.nanoTime();
    double unindexed = rareValue(large);
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(500))
        .until(() -> rareValue(large) < unindexed / 10);
    System.err.printf(
        "first filter: %.0f ms; indexed after %.1f s%n",
        unindexed, (System.nanoTime() - start) / 1e9);
    compare("The 10 with one value of a property", READS, this::rareValue);
    compare(
        "A page of 100 with a value that a quarter have",
        READS,
        orders ->
            read(orders, "?where=status%3D" + Orders.STATUS + "&pageToken=" + token(orders), 100));
  }

  /** A third as many again come first, to warm up, and are not counted. */
  private void compare(String work, int times, ToDoubleFunction<Orders> millis) {
    double[] many = new double[times];
    double[] few = new double[times];
    for (int i = -times / 3; i < times; i++) {
      many[Math.max(0, i)] = millis.applyAsDouble(large);
      few[Math.max(0, i)] = millis.applyAsDouble(small);
    }
    report.add(
        work + ", among 1,000,000",
        "ms",
        Report.median(many),
        "among 10,000",
        Report.median(few),
        Report.Target.atMost(1.5));
  }

  private double rareValue(Orders orders) {
    return read(orders, "?where=material%3DMAT-" + random.nextInt(orders.count() / 10), 10);
  }

  private String token(Orders orders) {
    List<String> tokens = pageTokens.get(orders);
    return tokens.get(random.nextInt(tokens.size()));
  }

  /** Of 94 places, evenly spread over the objects. */
  private static List<String> tokensAcross(Orders orders) {
    List<String> tokens = new ArrayList<>(List.of(""));
    while (tokens.size() < 94) {
      String query =
          "?limit=" + orders.count() / 100 + "&pageToken=" + tokens.get(tokens.size() - 1);
      String page = get(orders, query).body();
      tokens.add(
          Client.parse("{" + page.substring(page.lastIndexOf("\"nextPageToken\"")))
              .path("nextPageToken")
              .asText());
    }
    return tokens;
  }

  private static double read(Orders orders, String rest, int expected) {
    long start = System.nanoTime();
    HttpResponse<String> reply = get(orders, rest);
    double millis = (System.nanoTime() - start) / 1e6;
    assertThat(reply.body().split("\"properties\"", -1)).hasSize(expected + 1);
    return millis;
  }

  private static HttpResponse<String> get(Orders orders, String rest) {
    return orders.cli().http("GET", "/api/v1/ontologies/-/objects/" + orders.type() + rest);
  }
}
