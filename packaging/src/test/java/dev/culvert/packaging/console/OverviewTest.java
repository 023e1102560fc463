package dev.culvert.packaging.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class OverviewTest {
  private static final String PART =
      """
      apiName: Part
      primaryKey: id
      properties: {id: {type: long}%s}
      datasources: [{type: dataset, dataset: parts, propertyMapping: {id: id}}]
      """;

  @Test
  void aTypeThatSyncedIsListedWhenItCannotDeriveAndOnlyColouredWhenStale() {
    try (Plant plant = Plant.direct();
        Tab tab = Tab.signedIn(plant.cli())) {
      plant.load("parts", "SELECT 0 AS id", "primaryKey", List.of("id"));
      plant.cli().put("object-types put", PART.formatted(""), "--wait");
      tab.open("overview");
      tab.sees(".status.good", "Nothing is broken");

      plant
          .cli()
          .put(
              "object-types put",
              PART.formatted(", share: {type: long, derived: 12 / id}"),
              "--wait");
      tab.open("overview");
      tab.sees(".problem", "share could not be computed");
      tab.sees(".node.warn", "Part");

      plant
          .cli()
          .put("object-types put", PART.formatted("") + "freshness: {maxAgeSeconds: 1}", "--wait");
      tab.open("overview");
      tab.sees(".node", "Stale");
      tab.sees(".status.good", "Nothing is broken");
    }
  }

  @Test
  void rejectedRowsAreListedAndTheGraphLeadsToDatasets() throws IOException {
    try (Tab tab = Tab.signedIn(Factory.shared().cli)) {
      tab.sees(".problem", "Rows of mes-reports that were rejected: 1");
      tab.page().locator(".product[href$='/datasets/on-hand']").click();
      tab.sees("#rows", "SEA-024");
    }
  }

  @Test
  void problemsPastTheTenthCanBeReached() {
    Client cli = Platform.shared().newOntology();
    for (int n = 0; n < 12; n++) {
      cli.json("streams create --api-name", "silent" + n, "--key", "id");
    }
    try (Tab tab = Tab.signedIn(cli)) {
      tab.open("overview");
      assertThat(tab.page().locator(".problem").count()).isEqualTo(10);
      tab.follow("Show 2 more");
      tab.sees(".problem:nth-child(12)", "silent");
    }
  }
}
