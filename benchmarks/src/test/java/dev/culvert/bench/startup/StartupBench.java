package dev.culvert.bench.startup;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * {@code scripts/bench startup [LAUNCHER]}: client commands from start to exit, beside an empty
 * Java program. LAUNCHER is an installed {@code culvert}; else the built one is timed.
 */
public final class StartupBench {
  private static final int WARM_UPS = 5;
  private static final int ROUNDS = 61;
  private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));
  private static final String TYPE =
      """
      apiName: Part
      primaryKey: id
      properties: {id: {type: long}, name: {type: string}}
      datasources: [{type: dataset, dataset: parts, propertyMapping: {id: id, name: name}}]
      """;

  /** The shell times its child to the millisecond, and so leaves this JVM's own work out. */
  private static final String TIMED = "TIMEFORMAT='%3R %3U %3S'; time \"$@\" >/dev/null";

  private record Timings(double[] wall, double[] cpu) {}

  private StartupBench() {}

  public static void main(String[] args) throws Exception {
    Object launcher = args.length > 0 ? args[0] : Installed.CULVERT;
    Path folder = Scratch.folder("startup");
    Path type = Files.writeString(folder.resolve("part.yaml"), TYPE);
    Map<String, List<String>> lines = new LinkedHashMap<>();
    lines.put("", emptyProgram(folder));
    for (String line : List.of("objects get Part 7", "objects list Part --limit 20 --json")) {
      lines.put(line, Program.spread(launcher, line.split(" ")));
    }
    String put = "object-types put --dry-run --file";
    lines.put(put + " F", Program.spread(launcher, put.split(" "), type));

    Map<String, Timings> timings = new LinkedHashMap<>();
    try (Platform platform = Platform.forBenchmark("-Xmx512m");
        Plant plant = Plant.direct(platform, PostgresServer.shared())) {
      plant.load("parts", "SELECT n AS id, 'part ' || n AS name FROM generate_series(1, 1000) n");
      Client cli = plant.cli();
      cli.put("object-types put --wait", TYPE);
      // A server that has been up for a while.
      for (int i = 0; i < 200; i++) {
        cli.json("objects get Part 7");
        cli.json("objects list Part --limit 20");
        cli.json(put, type);
      }
      lines
          .keySet()
          .forEach(k -> timings.put(k, new Timings(new double[ROUNDS], new double[ROUNDS])));
      for (int round = -WARM_UPS; round < ROUNDS; round++) {
        for (Map.Entry<String, List<String>> line : lines.entrySet()) {
          time(line.getValue(), cli, timings.get(line.getKey()), Math.max(0, round));
        }
      }
    }

    Timings empty = timings.remove("");
    System.out.println("| Command | Time | Times the empty program's | CPU | Times its CPU |");
    System.out.println("| --- | --- | --- | --- | --- |");
    print("An empty Java program", empty, empty);
    timings.forEach((line, ours) -> print("`" + line + "`", ours, empty));
    System.exit(0);
  }

  private static List<String> emptyProgram(Path folder) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Empty.java"), "class Empty { public static void main(String[] a) {} }");
    Program.of(JAVA_HOME.resolve("bin/javac"), source).run().succeeded();
    return Program.spread(JAVA_HOME.resolve("bin/java"), "-cp", folder, "Empty");
  }

  private static void time(List<String> line, Client cli, Timings into, int round) {
    var outcome =
        Program.of("bash", "-c", TIMED, "timed", line)
            .env(cli.variables())
            .env(Map.of("JAVA_HOME", JAVA_HOME.toString(), "LC_ALL", "C"))
            .run();
    outcome.succeeded();
    List<String> said = outcome.err().lines().toList();
    String[] seconds = said.get(said.size() - 1).split(" ");
    into.wall()[round] = 1000 * Double.parseDouble(seconds[0]);
    into.cpu()[round] = 1000 * (Double.parseDouble(seconds[1]) + Double.parseDouble(seconds[2]));
  }

  private static void print(String work, Timings ours, Timings empty) {
    System.out.printf(
        "| %s | %s | %s |%n",
        work, compared(ours.wall(), empty.wall()), compared(ours.cpu(), empty.cpu()));
  }

  private static String compared(double[] ours, double[] empty) {
    double median = Report.median(ours);
    return String.format(Locale.ROOT, "%.0f ms | %.2f", median, median / Report.median(empty));
  }
}
