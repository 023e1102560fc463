package dev.culvert.bench.transforms;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.bench.Report;
import dev.culvert.bench.Report.Target;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * Times transforms on a real platform. A figure is the median of the builds' own durations, after
 * some rounds to warm up. The optional argument is the number of rows, for a quick trial.
 */
public final class TransformsBench {
  private static final int KEYS = 100_000;
  private static final int WARM_UP = 3;
  private static final int ROUNDS = 5;

  private static final String TOTALS =
      "SELECT %s, sum(qty) AS on_hand, sum(qty * price) AS worth, count(*) AS moves,"
          + " max(moved_at) AS last_moved FROM moves GROUP BY ALL";
  private static final String VALUED =
      "SELECT id, material_code, qty * price AS worth, moved_at::DATE AS day FROM moves";

  /**
   * Each material's rows are spread over the whole table, and each order's lie together. Rows that
   * come after the first load belong to materials and orders from all over it.
   */
  private static final String MOVES =
      """
      SELECT id, 'M-' || lpad(mod(id * 7919, %1$s)::text, 6, '0') AS material_code,
             CASE WHEN id <= %2$s THEN (id - 1) * %1$s / %2$s ELSE mod(id * 7919, %1$s) END AS order_no,
             mod(hashint8(id), 100) AS qty,
             (abs(mod(hashint8(-id), 100000)) * 0.01)::numeric(9,2) AS price,
             timestamp '2026-01-01' + id * interval '1 second' AS moved_at
      FROM size, generate_series(?::bigint + 1, n) AS id
      """;

  private final Plant plant;

  private TransformsBench(Platform platform, long rows) {
    plant = Plant.direct(platform, PostgresServer.shared());
    plant.sql("CREATE TABLE size AS SELECT " + rows + "::bigint AS n");
    plant.load(
        "moves",
        MOVES.formatted(KEYS, rows),
        "importMode",
        "APPEND",
        "primaryKey",
        List.of("id"),
        "incremental",
        Map.of("column", "id", "initialValue", 0, "verify", false));
  }

  public static void main(String[] args) throws Exception {
    long rows = args.length > 0 ? Long.parseLong(args[0]) : 10_000_000;
    String size = String.format(Locale.ROOT, "%,d rows", rows);
    Report report = new Report();
    try (Platform platform = Platform.forBenchmark("-Xmx1g");
        Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
      TransformsBench large = new TransformsBench(platform, rows);
      TransformsBench small = new TransformsBench(platform, rows / 100);
      large.define("valued", VALUED, Map.of("output", "append"));
      small.define("valued", VALUED, Map.of("output", "append"));
      double[] appends = medians(() -> large.follow(1000), () -> small.follow(1000));
      report.add(
          "`append` of 1,000 rows to " + size,
          "ms",
          appends[0],
          "the same on a hundredth",
          appends[1],
          Target.atMost(1.5));
      large.plant.cli().json("transforms delete valued");

      Path folder = Scratch.folder("bare");
      Statement bare = duckDb.createStatement();
      large.copyTo(bare, folder);
      large.totals("material_code", size + ", keys spread", bare, folder, report);
      large.totals("order_no", size + ", keys together", bare, folder, report);
      large.plant.close();
      small.plant.close();
      FreshReadBench.run(platform, report);
    }
    report.print();
    System.exit(0);
  }

  private void totals(String key, String what, Statement bare, Path folder, Report report)
      throws Exception {
    String sql = TOTALS.formatted(key);
    define(key, sql, Map.of("output", "mergeAndReplace", "key", List.of(key)));
    String copy = "COPY (" + sql + ") TO " + Sql.literal(folder.resolve("totals.parquet"));
    double[] millis =
        medians(
            () -> 1000 * Report.seconds(() -> bare.execute(copy)),
            () -> millis(plant.cli().json("transforms build --wait --full", key)),
            () -> follow(100));
    report.add(
        "A full GROUP BY over " + what,
        "ms",
        millis[1],
        "bare DuckDB",
        millis[0],
        Target.atMost(1.5));
    report.add(
        "`mergeAndReplace` touching 100 keys over " + what,
        "ms",
        millis[2],
        "a full build",
        millis[1],
        Target.atMost(1 / 3.0));
    plant.cli().json("transforms delete", key);
  }

  /** Takes the measurements in turn, so that each meets the machine in the same state. */
  @SafeVarargs
  private static double[] medians(Callable<Double>... measurements) throws Exception {
    double[][] millis = new double[measurements.length][ROUNDS];
    for (int round = -WARM_UP; round < ROUNDS; round++) {
      for (int i = 0; i < measurements.length; i++) {
        millis[i][Math.max(0, round)] = measurements[i].call();
      }
    }
    Stream.of(millis)
        .forEach(each -> System.err.println(Arrays.stream(each).mapToObj(Math::round).toList()));
    return Stream.of(millis).mapToDouble(Report::median).toArray();
  }

  private void define(String name, String sql, Map<String, Object> incremental) {
    plant
        .cli()
        .put(
            "transforms put",
            Map.of(
                "apiName",
                name,
                "inputs",
                Map.of("moves", Map.of("dataset", "moves")),
                "sql",
                sql,
                "incremental",
                incremental));
    System.err.println(
        "first build of "
            + name
            + ": "
            + plant.cli().json("transforms build", name, "--wait").path("durationMillis")
            + " ms");
  }

  /** The peer reads a copy of the rows that DuckDB wrote with its own defaults. */
  private void copyTo(Statement bare, Path folder) throws SQLException {
    Path exported = folder.resolve("exported.parquet");
    plant.cli().attempt("datasets export moves --format parquet --output", exported).succeeded();
    String copy = Sql.literal(folder.resolve("moves.parquet"));
    bare.execute(
        "COPY (FROM "
            + Sql.literal(exported)
            + ") TO "
            + copy
            + "; CREATE VIEW moves AS FROM "
            + copy);
  }

  private static double millis(JsonNode build) {
    return build.path("durationMillis").asDouble();
  }

  /** Imports more rows, each of another key, and times the build that this sets off. */
  private double follow(int rows) {
    plant.sql("UPDATE size SET n = n + " + rows);
    JsonNode build = plant.execute("moves").at("/downstream/0");
    assertThat(build.path("incremental").asBoolean()).as("%s", build).isTrue();
    assertThat(build.path("rowsAdded").asLong() + build.path("rowsChanged").asLong())
        .isEqualTo(rows);
    return millis(build);
  }
}
