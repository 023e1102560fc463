package dev.culvert.packaging.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Cluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class NoWorkerPageTest {
  @Test
  void theFormForASourceSaysThatItNeedsAWorkerBeforeAnythingIsTyped() {
    try (Cluster cluster = Cluster.of(1, 0, 0).start()) {
      cluster.admin("").json("ontologies create plant");
      try (Tab tab = Tab.signedIn(cluster.admin("plant"))) {
        assertThat(tab.open("sources").status()).isEqualTo(200);

        tab.open("sources/_new");

        tab.sees("main", "worker is running");
        tab.sees("main", "--roles worker");
        assertThat(tab.field("password").count()).isZero();
      }
    }
  }
}
