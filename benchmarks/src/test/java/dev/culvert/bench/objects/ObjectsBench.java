package dev.culvert.bench.objects;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.PostgresServer;
import java.util.List;

/**
 * {@code scripts/bench objects [latency] [rate] [first-sync] [scale]}: all unless some are named.
 */
public final class ObjectsBench {
  private static final List<String> PARTS = List.of("latency", "rate", "first-sync", "scale");

  private ObjectsBench() {}

  public static void main(String[] args) throws Exception {
    List<String> parts = args.length == 0 ? PARTS : List.of(args);
    if (!PARTS.containsAll(parts)) {
      System.err.println("usage: scripts/bench objects [" + String.join("] [", PARTS) + "]");
      System.exit(2);
    }
    Report report = new Report();
    try (Platform platform = Platform.forBenchmark("-Xmx512m")) {
      if (parts.contains("latency")) {
        StreamLatencyBench.run(platform, report);
      }
      if (parts.contains("rate")) {
        StreamRateBench.run(platform, report);
      }
      if (parts.contains("first-sync") || parts.contains("scale")) {
        try (Plant plant = Plant.direct(platform, PostgresServer.shared())) {
          Orders large = new Orders(plant, 1_000_000);
          if (parts.contains("first-sync")) {
            FirstSyncBench.run(plant, large, report);
          }
          if (parts.contains("scale")) {
            ScaleBench.run(large, new Orders(plant, 10_000), report);
          }
        }
      }
    }
    report.print();
  }
}
