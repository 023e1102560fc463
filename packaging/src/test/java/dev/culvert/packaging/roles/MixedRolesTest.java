package dev.culvert.packaging.roles;

import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Node;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Processes that have several roles, beside a server that has one. */
@Tag("system")
class MixedRolesTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @Test
  void aRelayWithAWorkerTakesOverFromAProcessWithEveryRole() throws IOException {
    try (Cluster cluster = Cluster.of(1, 0, 0).start()) {
      Node whole =
          cluster
              .stranger("whole", "server,relay,worker")
              .copy(cluster.server(0), "admin.token", "keys/authority.pem", "keys/automations.key")
              .flags("--relay-listen", "127.0.0.1:" + Scratch.freePort());
      Node edge = cluster.stranger("edge", "relay,worker");
      try {
        whole.start().awaitReady();
        String address = "127.0.0.1:" + Scratch.freePort();
        Path token = edge.home().resolve("join.token");
        Files.writeString(
            token,
            cluster.admin("").attempt("nodes add-relay edge --address", address).succeeded());
        edge.copy(whole, "keys/sealing.key")
            .flags("--relay-listen", address, "--join-token-file", token);

        try (Plant plant = Plant.behindAgent(cluster, PostgresServer.shared())) {
          Plant.assertCounts(plant.load("one", "SELECT 1 AS n"), 1, 0, 0);

          edge.start().awaitReady();
          edge.daemon().awaitReady(() -> edge.daemon().log().contains("site-box is online"));
          whole.kill();
          await()
              .atMost(PATIENCE)
              .until(() -> plant.cli().attempt("connectivity test erp").exit() == 0);
          Plant.assertCounts(plant.execute("one"), 0, 0, 0);
        }
      } finally {
        for (Node node : List.of(edge, whole)) {
          node.stop();
          node.links().forEach(FaultProxy::close);
        }
      }
    }
  }
}
