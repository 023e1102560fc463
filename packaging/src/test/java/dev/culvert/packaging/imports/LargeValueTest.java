package dev.culvert.packaging.imports;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.limits.Tries;
import dev.culvert.store.limits.Limit;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The limit on a value holds in both directions with the platform's heap at 512 MB. */
class LargeValueTest {
  private static final int LIMIT = 64 << 20;

  @Test
  @Tries(Limit.IMPORT_VALUE_BYTES)
  void onPostgres() throws IOException {
    check(PostgresServer.shared());
  }

  @Test
  void onMariaDb() throws IOException {
    MariaDbServer.shared().sql("mysql", "SET GLOBAL max_allowed_packet = 1 << 30");
    try {
      check(MariaDbServer.shared());
    } finally {
      MariaDbServer.shared().sql("mysql", "SET GLOBAL max_allowed_packet = DEFAULT");
    }
  }

  @Test
  void importsOfLargeValuesTakeTurnsAndAPreviewRefusesOne() {
    try (Plant plant = Plant.direct()) {
      List<String> names = List.of("a", "b", "c", "d");
      names.forEach(name -> plant.define(name, query(name.charAt(0), LIMIT)));
      List<String> builds =
          names.stream()
              .map(name -> plant.cli().json("connectivity execute erp", name).path("rid").asText())
              .toList();
      builds.forEach(rid -> assertCounts(plant.cli().json("builds show --wait", rid), 1, 0, 0));

      // In JSON each of these characters takes six.
      plant.sql("CREATE VIEW large AS SELECT repeat(repeat(chr(1), 1024), 65536) AS v");
      assertThat(
              plant
                  .cli()
                  .error("connectivity explore erp --table large --preview")
                  .path("code")
                  .asText())
          .isEqualTo("LIMIT_EXCEEDED");
    }
  }

  private static void check(DatabaseServer server) throws IOException {
    try (Plant plant = Plant.direct(Platform.shared(), server)) {
      plant.define("large", query('a', LIMIT), "primaryKey", List.of("id"));
      assertCounts(plant.execute("large"), 1, 0, 0);
      assertCounts(plant.load("large", query('b', LIMIT), "primaryKey", List.of("id")), 0, 1, 0);

      Path file = Scratch.folder("export").resolve("large.jsonl");
      plant.cli().attempt("datasets export large --output", file).succeeded();
      assertThat(Files.size(file)).isEqualTo(LIMIT + "{\"id\":1,\"v\":\"\"}\n".length());
      Files.delete(file);

      for (int size : new int[] {LIMIT + 1024, 6 * LIMIT}) {
        plant.define("large", query('c', size));
        assertThat(plant.failure("large").path("message").asText()).contains("import-value-bytes");
      }
    }
  }

  private static String query(char letter, int bytes) {
    return "SELECT 1 AS id, repeat(repeat('%s', 1024), %s) AS v".formatted(letter, bytes / 1024);
  }
}
