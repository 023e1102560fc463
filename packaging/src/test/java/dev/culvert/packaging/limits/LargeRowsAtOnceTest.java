package dev.culvert.packaging.limits;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Values of 64 MB are read and rewritten many at a time, by a platform with 512 MB of heap. */
class LargeRowsAtOnceTest {
  private static final long VALUE_BYTES = 64 << 20;

  @Test
  void exportsAndBuildsTakeTurnsAndAStalledExportHoldsUpNone() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Plant plant = Plant.direct()) {
      Client cli = plant.cli();
      // Java's strings take twice the room for its first letter, and CSV must quote its second.
      plant.load("large", "SELECT 'λ\"' || repeat('x', %s) AS v".formatted(VALUE_BYTES - 3));
      List<Callable<Object>> jobs = new ArrayList<>();
      for (String name : List.of("a", "b", "c")) {
        Object inputs = Map.of("large", Map.of("dataset", "large"));
        cli.put("transforms put", Map.of("apiName", name, "sql", "FROM large", "inputs", inputs));
        jobs.add(() -> copy(cli, name));
      }
      jobs.add(
          () -> assertThat(export(cli, "csv")).isEqualTo(VALUE_BYTES + "v\n\"\"\"\n".length()));
      jobs.add(() -> assertThat(export(cli, "jsonl")).isEqualTo(VALUE_BYTES + 10));
      jobs.add(() -> assertThat(export(cli, "parquet")).isGreaterThan(VALUE_BYTES / 100));

      try (Callers stalled = new Callers(5, cli, "GET", "datasets/large/export")) {
        stalled.awaitBegun(5);
        for (Future<Object> job : threads.invokeAll(jobs)) {
          job.get();
        }
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static Object copy(Client cli, String transform) {
    assertCounts(cli.json("transforms build", transform, "--wait"), 1, 0, 0);
    return transform;
  }

  /** The size of the export. */
  private static long export(Client cli, String format) throws Exception {
    Path file = Scratch.folder("export").resolve("large");
    cli.attempt("datasets export large --format", format, "--output", file).succeeded();
    long size = Files.size(file);
    Files.delete(file);
    return size;
  }
}
