package dev.culvert.bench.transforms;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import java.util.List;
import java.util.Map;

/** Times a fresh read after one source row changed, through an agent, an import and a transform. */
public final class FreshReadBench {
  private static final int ROWS = 10_000;
  private static final int WARM_UP = 7;
  private static final int ROUNDS = 9;
  private static final String QUERY =
      "SELECT material_code, sum(qty) AS on_hand FROM %s GROUP BY material_code";
  private static final String OBJECTS = "/api/v1/ontologies/-/objects/Stock";

  private FreshReadBench() {}

  /** Takes this row alone. */
  public static void main(String[] args) throws Exception {
    Report report = new Report();
    try (Platform platform = Platform.forBenchmark("-Xmx1g")) {
      run(platform, report);
    }
    report.print();
    System.exit(0);
  }

  static void run(Platform platform, Report report) throws Exception {
    PostgresServer source = PostgresServer.shared();
    try (Plant plant = Plant.behindAgent(platform, source)) {
      define(plant);
      Program psql =
          Program.of(
                  PostgresServer.program("psql"),
                  List.of("-X", "-h", "127.0.0.1", "-p", source.port(), "-U", DatabaseServer.USER),
                  List.of("-d", plant.database(), "-c", QUERY.formatted("stock_move")))
              .env("PGPASSWORD", DatabaseServer.PASSWORD);
      double[] ours = new double[ROUNDS];
      double[] theirs = new double[ROUNDS];
      long onHand = ROWS / 100;
      for (int round = -WARM_UP; round < ROUNDS; round++) {
        plant.sql("UPDATE stock_move SET qty = qty + 1 WHERE id = 100");
        String expected = "\"onHand\":" + ++onHand + "}";
        // The type goes stale after a second.
        Thread.sleep(1_100);
        theirs[Math.max(0, round)] = 1000 * Report.seconds(() -> psql.run().succeeded());
        ours[Math.max(0, round)] =
            1000
                * Report.seconds(
                    () ->
                        assertThat(plant.cli().http("GET", OBJECTS + "/M-0?fresh=true").body())
                            .contains(expected));
      }
      for (JsonNode build : plant.cli().json("builds list --limit 3")) {
        System.err.println(
            build.path("kind").asText()
                + " "
                + build.path("durationMillis")
                + " ms "
                + build.at("/progress/phases"));
      }
      report.add(
          "`--fresh` read after one source row changed",
          "ms",
          Report.median(ours),
          "`psql -c`",
          Report.median(theirs),
          Report.Target.atMost(20));
    }
  }

  private static void define(Plant plant) {
    plant.sql(
        "CREATE TABLE stock_move AS SELECT id, 'M-' || id % 100 AS material_code, 1 AS qty FROM generate_series(1, "
            + ROWS
            + ") id");
    plant.load("moves", "SELECT * FROM stock_move", "primaryKey", List.of("id"));
    plant
        .cli()
        .put(
            "transforms put",
            Map.of(
                "apiName",
                "on-hand",
                "inputs",
                Map.of("moves", Map.of("dataset", "moves")),
                "sql",
                QUERY.formatted("moves")));
    plant.cli().json("transforms build on-hand --wait");
    plant
        .cli()
        .put(
            "object-types put",
            """
            apiName: Stock
            primaryKey: material
            properties: {material: {type: string}, onHand: {type: long}}
            datasources: [{type: dataset, dataset: on-hand, propertyMapping: {material: material_code, onHand: on_hand}}]
            freshness: {maxAgeSeconds: 1}
            """,
            "--wait");
  }
}
