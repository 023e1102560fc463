package dev.culvert.bench.console;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How long the console's pages take in a large ontology, beside the same pages in a small one. */
public final class ConsoleBench {
  private static final int TIMES = 9;
  private static final List<String> PAGES =
      List.of(
          "overview",
          "imports",
          "datasets",
          "sources/erp",
          "sources/erp/tables",
          "datasets/parts/rows",
          "objects/Part",
          "objects/Part?property=bin&value=77",
          "objects/Part/object?key=777");

  private final Plant plant;
  private final HttpClient browser =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .cookieHandler(new CookieManager())
          .build();

  private ConsoleBench(Platform platform, int tables, int objects) throws Exception {
    plant = Plant.direct(platform, PostgresServer.shared());
    for (int first = 0; first < tables; first += 500) {
      List<String> names =
          IntStream.range(first, Math.min(tables, first + 500))
              .mapToObj(n -> "public.t" + n)
              .toList();
      plant.sql(
          names.stream()
                  .map(name -> "CREATE TABLE " + name + " (id int);")
                  .collect(Collectors.joining("\n", "BEGIN;", ""))
              + "GRANT SELECT ON "
              + String.join(",", names)
              + " TO "
              + DatabaseServer.USER
              + "; COMMIT;");
      plant.cli().json("connectivity explore erp --create-imports", String.join(",", names));
    }
    plant.load(
        "parts",
        "SELECT id, id / 10 AS bin FROM generate_series(1, " + objects + ") id",
        "primaryKey",
        List.of("id"));
    plant
        .cli()
        .put(
            "object-types put",
            """
        apiName: Part
        primaryKey: id
        properties: {id: {type: long}, bin: {type: long}}
        datasources: [{type: dataset, dataset: parts, propertyMapping: {id: id, bin: bin}}]
        freshness: {maxAgeSeconds: 86400}
        """,
            "--wait");
    browser.send(
        HttpRequest.newBuilder(URI.create(platform.url() + "/sign-in"))
            .POST(HttpRequest.BodyPublishers.ofString("token=" + plant.cli().token()))
            .build(),
        HttpResponse.BodyHandlers.discarding());
  }

  public static void main(String[] args) throws Exception {
    try (Platform platform = Platform.forBenchmark("")) {
      ConsoleBench small = new ConsoleBench(platform, 50, 1_000);
      ConsoleBench large = new ConsoleBench(platform, 5_000, 1_000_000);
      Report report = new Report();
      for (String page : PAGES) {
        double[] smallMillis = new double[TIMES];
        double[] largeMillis = new double[TIMES];
        for (int i = 0; i < TIMES; i++) {
          smallMillis[i] = small.millis(page);
          largeMillis[i] = large.millis(page);
        }
        report.add(
            page,
            "ms",
            Report.median(largeMillis),
            "small",
            Report.median(smallMillis),
            Report.Target.atMost(10));
      }
      report.print();
    }
    System.exit(0);
  }

  private double millis(String page) throws Exception {
    URI uri = URI.create(plant.cli().url() + "/o/" + plant.cli().ontology() + "/" + page);
    return 1000
        * Report.seconds(
            () -> {
              int status =
                  browser
                      .send(
                          HttpRequest.newBuilder(uri).build(),
                          HttpResponse.BodyHandlers.discarding())
                      .statusCode();
              if (status != 200) {
                throw new AssertionError(page + " answered " + status);
              }
            });
  }
}
