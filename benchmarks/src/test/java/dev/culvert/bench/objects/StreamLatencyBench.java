package dev.culvert.bench.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.culvert.bench.Report;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.streams.Pipe;
import dev.culvert.testing.Daemon;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * From an adapter's line to a subscriber, at 1,000 changes a second. Each change is timed from when
 * it is handed over. That favours the peer: while one commit stalls, its next changes are not yet
 * handed over, whereas the adapter goes on printing.
 */
public final class StreamLatencyBench {
  private static final long INTERVAL_NANOS = 1_000_000;
  private static final int KEYS = 10_000;
  private static final int MEASURED = 15_000;

  private interface Sender {
    void send(int n, String row) throws Exception;
  }

  /** Blocks until the next changes have arrived, and returns how many. They come in order. */
  private interface Receiver {
    int receive() throws Exception;
  }

  private StreamLatencyBench() {}

  public static void run(Platform platform, Report report) throws Exception {
    double[] ours = throughCulvert(platform);
    double[] bare = throughPostgres(platform);
    System.err.printf(
        Locale.ROOT,
        "median %.2f ms (bare %.2f), slowest %.1f ms (bare %.1f)%n",
        Report.median(ours),
        Report.median(bare),
        Report.percentile(100, ours),
        Report.percentile(100, bare));
    report.add(
        "Adapter to subscriber at 1,000 changes a second, p99",
        "ms",
        Report.percentile(99, ours),
        "upsert, commit and NOTIFY",
        Report.percentile(99, bare),
        Report.Target.atMost(20));
  }

  private static double[] throughCulvert(Platform platform) throws Exception {
    Client cli = platform.newOntology();
    Pipe pipe = new Pipe(cli, "reports", "no");
    String cursor = ShopFloor.mirror(pipe, "Report");
    URL url =
        new URL(cli.url() + "/api/v1/ontologies/" + cli.ontology() + "/object-changes/Report");
    HttpURLConnection events = (HttpURLConnection) url.openConnection();
    events.setRequestProperty("Authorization", "Bearer " + cli.token());
    events.setRequestProperty("Accept", "text/event-stream");
    events.setRequestProperty("Last-Event-ID", cursor);
    BufferedReader in = new BufferedReader(new InputStreamReader(events.getInputStream(), UTF_8));
    try (Daemon publisher = pipe.program().start(pipe.log())) {
      OutputStream adapter = publisher.process().getOutputStream();
      return measure(
          25_000,
          (n, row) -> {
            adapter.write((row + "\n").getBytes(UTF_8));
            adapter.flush();
          },
          () -> {
            String line = in.readLine();
            return line.startsWith("data:") && line.contains("\"after\"") ? 1 : 0;
          });
    }
  }

  private static double[] throughPostgres(Platform platform) throws Exception {
    String upsert =
        """
        WITH stored AS (
          INSERT INTO bare_row VALUES (?, CAST(? AS jsonb))
          ON CONFLICT (key) DO UPDATE SET json = excluded.json RETURNING json)
        SELECT pg_notify('bare_row', CAST(json AS text)) FROM stored
        """;
    try (Connection writer = DriverManager.getConnection(platform.storeUrl());
        Connection listener = DriverManager.getConnection(platform.storeUrl());
        PreparedStatement statement = writer.prepareStatement(upsert)) {
      ShopFloor.createPeerTable(writer);
      listener.createStatement().execute("LISTEN bare_row");
      return measure(
          2_000,
          (n, row) -> {
            statement.setString(1, ShopFloor.key(n % KEYS));
            statement.setString(2, row);
            statement.execute();
          },
          () -> {
            PGNotification[] arrived = listener.unwrap(PGConnection.class).getNotifications(0);
            return arrived == null ? 0 : arrived.length;
          });
    }
  }

  /** The milliseconds that each change after the warm-up took. */
  private static double[] measure(int warmUp, Sender sender, Receiver receiver) throws Exception {
    int count = warmUp + MEASURED;
    AtomicLongArray sent = new AtomicLongArray(count);
    long start = System.nanoTime();
    FutureTask<double[]> arrivals =
        new FutureTask<>(
            () -> {
              double[] millis = new double[count];
              for (int n = 0; n < count; ) {
                for (int left = receiver.receive(); left > 0; left--, n++) {
                  millis[n] = (System.nanoTime() - sent.get(n)) / 1e6;
                }
              }
              return millis;
            });
    Thread thread = new Thread(arrivals);
    thread.setDaemon(true);
    thread.start();
    for (int n = 0; n < count; n++) {
      String row = ShopFloor.row(n % KEYS, n);
      for (long due = start + n * INTERVAL_NANOS; System.nanoTime() - due < 0; ) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      sent.set(n, System.nanoTime());
      sender.send(n, row);
    }
    return Arrays.copyOfRange(arrivals.get(2, MINUTES), warmUp, count);
  }
}
