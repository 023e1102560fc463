package dev.culvert.packaging.roles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.cli.Version;
import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.PostgresServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two servers, two relays and two workers. Each test leaves all of them running. */
class ClusterTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static Cluster cluster;
  private static Plant plant;

  @BeforeAll
  static void start() {
    cluster = Cluster.of(2, 2, 2).start();
    plant = Plant.behindAgent(cluster, PostgresServer.shared());
    plant.sql(
        "CREATE TABLE stock (item text PRIMARY KEY, qty int); INSERT INTO stock VALUES ('bolt', 9)");
    plant.load("stock", "SELECT * FROM stock", "primaryKey", List.of("item"));
  }

  @AfterAll
  static void stop() {
    plant.close();
    cluster.close();
  }

  @Test
  void theAdminAloneSeesEveryNodeWithItsVersion() {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(cluster.admin("").json("nodes list"))
                    .allMatch(node -> node.path("version").asText().equals(Version.current()))
                    .map(node -> node.at("/roles/0").asText() + " " + node.path("status").asText())
                    .containsExactly(
                        "relay ONLINE",
                        "relay ONLINE",
                        "server ONLINE",
                        "server ONLINE",
                        "worker ONLINE",
                        "worker ONLINE"));
    assertThat(plant.cli().error("nodes list").path("code").asText()).isEqualTo("FORBIDDEN");
  }
}
