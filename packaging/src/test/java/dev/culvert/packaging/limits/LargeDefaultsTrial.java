package dev.culvert.packaging.limits;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static dev.culvert.packaging.limits.LimitChecks.assertExceeds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.streams.Pipe;
import dev.culvert.store.limits.Limit;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The large limits as they come. It takes minutes, so it runs only when it is named. */
@Timeout(1800)
class LargeDefaultsTrial {
  @AutoClose private final Platform platform = Platform.forBenchmark("-Xmx512m");

  @Test
  void anImportHasAHundredMillionRows() {
    try (Plant plant = Plant.direct(platform, PostgresServer.shared())) {
      assertCounts(
          plant.load("at", "SELECT generate_series(1, 100000000) AS n"), 100_000_000, 0, 0);
      plant.define("past", "SELECT generate_series(1, 2000000000) AS n");
      assertExceeds(plant.failure("past"), Limit.IMPORT_ROWS);
    }
  }

  @Test
  void aStreamHasAMillionKeys() throws IOException {
    Pipe pipe = new Pipe(platform.newOntology(), "keys", "id");
    String adapter = "seq -f '{\"id\":%.0f}' 1200000 | \"$@\"";

    Program.of("sh", "-c", adapter, "sh", Installed.AGENT, pipe.arguments()).run().succeeded();

    assertThat(pipe.count("rows")).isEqualTo(1_000_000);
    assertThat(pipe.count("rejected")).isEqualTo(200_000);
  }

  @Test
  void aSpoolOfAGigabyteStopsTheReadingAndDropsNothing() throws IOException {
    Pipe pipe = new Pipe(platform.newOntology(), "notes", "id");
    platform.close();
    File spool = pipe.log().resolveSibling("state/spool").toFile();
    AtomicInteger printed = new AtomicInteger();
    try (Daemon publisher = pipe.program().start(pipe.log())) {
      CompletableFuture<Void> adapter = CompletableFuture.runAsync(() -> print(publisher, printed));
      publisher.awaitReady(() -> spool.exists() && bytes(spool) >= 1L << 30);
      await().during(Duration.ofSeconds(5)).until(() -> bytes(spool) < 1040L << 20);
      assertThat(printed).hasValueLessThan(1100);

      platform.restart();
      adapter.join();
      assertThat(publisher.process().onExit().join().exitValue()).as(publisher.log()).isZero();
    }
    assertThat(pipe.count("events")).isEqualTo(1300);
  }

  private static void print(Daemon publisher, AtomicInteger printed) {
    try (OutputStream in = publisher.process().getOutputStream()) {
      for (int n = 0; n < 1300; n = printed.incrementAndGet()) {
        String row =
            "{\"id\":%s,\"n\":%s,\"v\":\"%s\"}\n".formatted(n % 10, n, "x".repeat(1_000_000));
        in.write(row.getBytes(StandardCharsets.UTF_8));
      }
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static long bytes(File folder) {
    return Stream.of(folder.listFiles()).mapToLong(File::length).sum();
  }
}
