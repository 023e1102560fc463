package dev.culvert.bench.scale;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import dev.culvert.bench.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * One relay under load, and the build queue's fairness. Arguments are the parts to run, {@code
 * relay}, {@code queue} and {@code claims}, and sizes such as {@code agents=200}.
 */
public final class ScaleBench {
  private ScaleBench() {}

  public static void main(String[] arguments) {
    Map<String, Integer> sizes =
        new TreeMap<>(Map.of("agents", 2000, "tunnels", 500, "seconds", 20, "builds", 500));
    List<String> parts = new ArrayList<>();
    for (String word : arguments) {
      List<String> pair = Splitter.on('=').splitToList(word);
      if (word.matches("relay|queue|claims")) {
        parts.add(word);
      } else if (word.matches("\\w+=[1-9]\\d{0,5}") && sizes.containsKey(pair.get(0))) {
        sizes.put(pair.get(0), Integer.valueOf(pair.get(1)));
      } else {
        System.err.println(
            "usage: scripts/bench scale [relay] [queue] [claims] [SIZE=N...], of " + sizes);
        System.exit(2);
      }
    }
    // Thousands of agents would each say that they are online.
    ((Logger) LoggerFactory.getLogger("dev.culvert")).setLevel(Level.ERROR);
    Report report = new Report();
    Figures figures = new Figures();
    int exit = 0;
    try {
      if (parts.isEmpty() || parts.contains("queue")) {
        QueueFairness.measure(sizes.get("builds"), report, figures);
      }
      if (parts.isEmpty() || parts.contains("claims")) {
        ClaimCost.measure(figures);
      }
      if (parts.isEmpty() || parts.contains("relay")) {
        RelayLoad.measure(
            sizes.get("agents"),
            sizes.get("tunnels"),
            Duration.ofSeconds(sizes.get("seconds")),
            report,
            figures);
      }
    } catch (Exception | AssertionError e) {
      System.err.println(Throwables.getStackTraceAsString(e));
      exit = 1;
    }
    report.print();
    figures.print();
    // The simulated agents' threads would keep it alive.
    System.exit(exit);
  }
}
