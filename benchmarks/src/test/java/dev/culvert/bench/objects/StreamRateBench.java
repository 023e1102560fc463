package dev.culvert.bench.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.streams.Pipe;
import dev.culvert.testing.Daemon;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One publisher at full speed, through to objects: rounds that each change all of 100,000 rows. */
public final class StreamRateBench {
  private static final int KEYS = 100_000;
  private static final int BATCH = 1_000;
  private static final int WARM_UP = 6 * KEYS;
  private static final int MEASURED = 6 * KEYS;

  private StreamRateBench() {}

  public static void run(Platform platform, Report report) throws Exception {
    String[] rows =
        IntStream.range(0, WARM_UP + MEASURED)
            .mapToObj(n -> ShopFloor.row(n % KEYS, n))
            .toArray(String[]::new);
    report.add(
        "One publisher, sustained, through to objects",
        "rows/s",
        MEASURED / throughCulvert(platform, rows),
        "upserts in batches of 1,000",
        MEASURED / throughPostgres(platform, rows),
        Report.Target.atLeast(1 / 3.0));
  }

  private static double throughCulvert(Platform platform, String[] rows) throws Exception {
    Client cli = platform.newOntology();
    Pipe pipe = new Pipe(cli, "reports", "no");
    ShopFloor.mirror(pipe, "Report");
    try (Daemon publisher = pipe.program().start(pipe.log())) {
      publish(publisher, pipe, lines(rows, 0, WARM_UP), WARM_UP);
      byte[] measured = lines(rows, WARM_UP, rows.length);
      double seconds = Report.seconds(() -> publish(publisher, pipe, measured, rows.length));
      long last =
          cli.json("objects get Report", ShopFloor.key(KEYS - 1)).at("/properties/n").asLong();
      if (last != rows.length - 1 || pipe.count("rejected") > 0) {
        throw new AssertionError("the objects do not hold the last rows");
      }
      return seconds;
    }
  }

  private static byte[] lines(String[] rows, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(n -> rows[n] + "\n")
        .collect(Collectors.joining())
        .getBytes(UTF_8);
  }

  /** The stream's count moves in the transaction that writes the objects. */
  private static void publish(Daemon publisher, Pipe pipe, byte[] lines, int total)
      throws Exception {
    OutputStream adapter = publisher.process().getOutputStream();
    adapter.write(lines);
    adapter.flush();
    for (long left; (left = total - pipe.count("events")) > 0; ) {
      if (!publisher.process().isAlive()) {
        throw new AssertionError(publisher.log());
      }
      // Asking takes CPU from what is measured, so only near the end is it frequent.
      Thread.sleep(Math.max(20, left / 150));
    }
  }

  private static double throughPostgres(Platform platform, String[] rows) throws Exception {
    String upsert =
        """
        INSERT INTO bare_row SELECT key, CAST(json AS jsonb) FROM unnest(?, ?) AS batch (key, json)
        ON CONFLICT (key) DO UPDATE SET json = excluded.json
        """;
    try (Connection connection = DriverManager.getConnection(platform.storeUrl());
        PreparedStatement statement = connection.prepareStatement(upsert)) {
      ShopFloor.createPeerTable(connection);
      upsert(statement, rows, 0, WARM_UP);
      return Report.seconds(() -> upsert(statement, rows, WARM_UP, rows.length));
    }
  }

  private static void upsert(PreparedStatement statement, String[] rows, int from, int to)
      throws Exception {
    String[] keys = new String[BATCH];
    String[] json = new String[BATCH];
    for (int first = from; first < to; first += BATCH) {
      for (int i = 0; i < BATCH; i++) {
        keys[i] = ShopFloor.key((first + i) % KEYS);
        json[i] = rows[first + i];
      }
      statement.setArray(1, statement.getConnection().createArrayOf("text", keys));
      statement.setArray(2, statement.getConnection().createArrayOf("text", json));
      statement.execute();
    }
  }
}
