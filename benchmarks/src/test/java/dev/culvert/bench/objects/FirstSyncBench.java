package dev.culvert.bench.objects;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.Scratch;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Arrays;
import org.postgresql.PGConnection;

/**
 * A type's first sync against a COPY of its objects' JSON, ready in a file and in key order, into
 * one table with a primary key in the platform's own PostgreSQL. The JSON goes in as text, which is
 * quicker than jsonb.
 */
final class FirstSyncBench {
  private static final int ROUNDS = 3;

  private FirstSyncBench() {}

  static void run(Plant plant, Orders orders, Report report) throws Exception {
    double[] ours = new double[ROUNDS];
    double[] bare = new double[ROUNDS];
    Path rows = Scratch.folder("bench").resolve("rows");
    try (Connection store = DriverManager.getConnection(plant.platform().storeUrl());
        Statement sql = store.createStatement()) {
      for (int round = 0; round < ROUNDS; round++) {
        sql.execute("CHECKPOINT");
        ours[round] = orders.firstSync() / 1000;
        if (round == 0) {
          export(orders, rows);
        }
        orders.cli().json("object-types delete", orders.type());
        sql.execute("CREATE TABLE bare (key text PRIMARY KEY, properties text); CHECKPOINT");
        try (InputStream in = Files.newInputStream(rows)) {
          bare[round] =
              Report.seconds(
                  () ->
                      store
                          .unwrap(PGConnection.class)
                          .getCopyAPI()
                          .copyIn("COPY bare FROM STDIN", in));
        }
        sql.execute("DROP TABLE bare");
      }
    }
    System.err.println("syncs " + Arrays.toString(ours) + ", copies " + Arrays.toString(bare));
    report.add(
        "First sync of 1,000,000 objects",
        "s",
        Report.median(ours),
        "bare COPY",
        Report.median(bare),
        Report.Target.atMost(2));
  }

  /** These values hold nothing that COPY's text format would need escaped. */
  private static void export(Orders orders, Path rows) throws Exception {
    Path lines = rows.resolveSibling("export");
    URI uri =
        URI.create(orders.cli().url() + "/api/v1/ontologies/-/object-exports/" + orders.type());
    HttpRequest request =
        HttpRequest.newBuilder(uri)
            .header("Authorization", "Bearer " + orders.cli().token())
            .build();
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    double seconds =
        Report.seconds(() -> http.send(request, HttpResponse.BodyHandlers.ofFile(lines)));
    System.err.println("export: " + seconds + " s");
    int count = 0;
    try (BufferedReader in = Files.newBufferedReader(lines);
        Writer out = Files.newBufferedWriter(rows)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String properties = line.substring(line.indexOf('{', 1), line.indexOf('}') + 1);
        out.write(Orders.key(++count) + "\t" + properties + "\n");
      }
    }
    Files.delete(lines);
    if (count != orders.count()) {
      throw new IllegalStateException("the export has " + count + " objects");
    }
  }
}
