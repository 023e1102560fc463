package dev.culvert.packaging.imports;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A build's life: its bounds, its retries, and what may happen while it reads. */
class ImportBuildTest {
  private final Plant plant = Plant.direct();
  private final Client cli = plant.cli();

  @AfterEach
  void close() {
    plant.close();
  }

  @Test
  void aBuildPastItsOwnBoundsCommitsNothing() {
    plant.sql("CREATE TABLE item AS SELECT n FROM generate_series(1, 10) n");
    plant.load("items", "SELECT * FROM item", "maxRows", 10, "maxRemovedPercent", 20);

    plant.sql("INSERT INTO item VALUES (11)");
    assertFails("items", "LIMIT_EXCEEDED", "maxRows");
    plant.sql("DELETE FROM item WHERE n > 7");
    assertFails("items", "LIMIT_EXCEEDED", "maxRemovedPercent");
    assertThat(cli.json("datasets transactions items")).hasSize(1);

    plant.sql("INSERT INTO item VALUES (8)");
    assertCounts(plant.execute("items"), 0, 0, 2);
  }

  @Test
  void aTimeoutStopsTheQueryInTheSource() {
    Gate gate = new Gate(plant);
    plant.define("slow", Gate.QUERY, "timeoutSeconds", 1);
    assertFails("slow", "TIMEOUT", "timeoutSeconds");
    gate.awaitWaiting(0);
  }

  @Test
  void aLostConnectionIsReadThreeTimesAtMost() {
    plant.define("bulk", "SELECT n, md5(n::text) FROM generate_series(1, 30000) n");
    plant.lan().cutAfter(200_000);
    assertThat(plant.failure("bulk").path("code").asText()).isEqualTo("CONNECTION_LOST");
    assertThat(plant.lan().carried()).isBetween(400_001L, 650_000L);
  }

  @Test
  void aReadThatIsCutStartsAgainAndCountsItsRowsOnce() {
    Gate gate = new Gate(plant);
    plant.define("gated", Gate.QUERY);
    String build = start("gated");
    gate.awaitWaiting(1);
    plant.lan().cut();
    gate.open();
    assertThat(ended(build).path("rowsRead").asInt()).isEqualTo(1);
  }

  @Test
  void requestsDuringAReadShareOneBuildThatFollowsIt() {
    Gate gate = new Gate(plant);
    plant.define("gated", Gate.QUERY);
    String first = start("gated");
    gate.awaitWaiting(1);
    String second = start("gated");
    assertThat(start("gated")).isEqualTo(second).isNotEqualTo(first);
    gate.open();
    assertCounts(ended(first), 1, 0, 0);
    assertCounts(ended(second), 0, 0, 0);
  }

  @Test
  void rowsOfAnOldDefinitionAreNotCommitted() {
    Gate gate = new Gate(plant);
    plant.define("gated", Gate.QUERY);
    String build = start("gated");
    gate.awaitWaiting(1);
    plant.define("gated", "SELECT 2 AS n");
    gate.open();
    ended(build);
    assertThat(plant.rows("gated")).map(row -> row.path("n").asInt()).containsExactly(2);
    assertThat(cli.json("datasets transactions gated")).hasSize(1);
  }

  @Test
  void progressShowsWhileItReads() {
    Gate gate = new Gate(plant);
    plant.define("gated", "SELECT n FROM generate_series(1, 100000) n UNION ALL " + Gate.QUERY);
    String build = start("gated");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              JsonNode progress = cli.json("builds show", build).path("progress");
              assertThat(progress.path("rows").asLong()).isBetween(1L, 100_000L);
              assertThat(progress.path("bytes").asLong()).isPositive();
            });
    gate.open();
    assertThat(ended(build).at("/progress/phases").findValuesAsText("name"))
        .containsExactly("connect", "read", "compare", "commit");
  }

  @Test
  void nothingReachesAPausedSource() {
    Gate gate = new Gate(plant);
    plant.define("gated", Gate.QUERY);
    String running = start("gated");
    gate.awaitWaiting(1);
    String queued = start("gated");

    cli.json("connectivity pause erp");
    assertThat(List.of(running, queued))
        .map(build -> cli.json("builds show", build).path("status").asText())
        .containsOnly("CANCELLED");
    gate.awaitWaiting(0);
    int connections = plant.lan().connections();
    for (String command : List.of("execute erp gated", "test erp", "explore erp")) {
      assertThat(cli.error("connectivity " + command).path("hint").asText()).contains("resume erp");
    }
    assertThat(plant.lan().connections()).isEqualTo(connections);

    gate.open();
    cli.json("connectivity resume erp");
    assertCounts(plant.execute("gated"), 1, 0, 0);
  }

  @Test
  void deletingAnImportStopsItsRead() {
    Gate gate = new Gate(plant);
    plant.define("gated", Gate.QUERY);
    String build = start("gated");
    gate.awaitWaiting(1);
    cli.json("connectivity delete gated");
    assertThat(cli.error("builds show --wait", build).path("code").asText()).isEqualTo("CANCELLED");
    gate.awaitWaiting(0);
  }

  private String start(String name) {
    return cli.json("connectivity execute erp", name).path("rid").asText();
  }

  private JsonNode ended(String build) {
    return cli.json("builds show --wait", build);
  }

  private void assertFails(String name, String code, String setting) {
    JsonNode error = plant.failure(name);
    assertThat(error.path("code").asText()).isEqualTo(code);
    assertThat(error.toString()).contains(setting);
  }
}
