package dev.culvert.packaging.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.streams.Pipe;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class DefinitionPagesTest {
  @Test
  void eachEditorShowsADefinitionThatSavesAsTheSame() throws IOException {
    Client cli = Factory.shared().cli;
    JsonNode audited = cli.json("audit");
    try (Tab tab = Tab.signedIn(cli)) {
      for (String path :
          List.of(
              "sources/erp",
              "imports/stock-moves",
              "transforms/on-hand",
              "object-types/Stock",
              "automations/low-stock")) {
        tab.open(path);
        List<Locator> folds = tab.page().locator("details").all();
        assertThat(folds).as(path).hasSize(path.startsWith("sources") ? 2 : 1);
        for (Locator fold : folds) {
          fold.locator("summary").click();
          fold.locator("button.primary").click();
          assertThat(fold.locator(".result .callout").innerText()).as(path).startsWith("Saved");
          fold.locator("[name=shown]").evaluate("field => field.value = 'an earlier one'");
          fold.locator("button.primary").click();
          tab.sees("details[open] .result", "CONFLICT");
          fold.locator("summary").click();
        }
      }
    }
    assertThat(cli.json("audit")).isEqualTo(audited);
  }

  @Test
  void pagesSayWhyABuildWasIncrementalAndWhyARowWasRejected() throws IOException {
    Factory factory = Factory.shared();
    try (Tab tab = Tab.signedIn(factory.cli)) {
      tab.open("transforms/on-hand");
      tab.sees("tr:has-text('Incremental')", "Keys computed again: 1");
      tab.sees("tr:has-text('Full')", "first build");
      tab.open("streams/mes-reports");
      tab.sees("tr:has-text('WO-1207')", "many");
      tab.open("automations/low-stock");
      tab.sees(".values", "shortage.sh");
      tab.follow("Trace");
      tab.sees(".timeline > :first-child", "stock-moves was built");
      tab.sees(".timeline tr:has-text('SEA-024')", "needsReorder");
    }
  }

  @Test
  void aStreamIsCreatedAndItsKeyShownOnceAndRevoked() {
    Client cli = Platform.shared().newOntology();
    try (Tab tab = Tab.signedIn(cli)) {
      tab.open("streams/_new");
      tab.fill("apiName", "reports", "key", "line, wo_no");
      tab.press("Create stream");
      tab.sees(".status", "Silent");
      tab.press("Create a publish key");
      String key = tab.page().locator("#key code").first().innerText();
      assertThat(tab.get("streams/reports").text()).doesNotContain(key);
      tab.press("Revoke");
      tab.sees("main", "None yet");
      assertThat(cli.json("streams key list reports")).isEmpty();
      assertThat(tab.post("streams", "apiName=reports&key=other")).isEqualTo(409);
    }
  }

  @Test
  void aSaveOrADeleteThatWouldLoseEditsAsksFirst() throws IOException {
    Client cli = Platform.shared().newOntology();
    new Pipe(cli, "pumps", "id").program().input("{\"id\": 1}").run().succeeded();
    String pump =
        """
        apiName: Pump
        primaryKey: id
        properties: {id: {type: long}, note: {type: string, writeback: true}, tag: {type: string, writeback: true}}
        datasources: [{type: stream, stream: pumps, mode: mirror, propertyMapping: {id: id}}]
        """;
    cli.put("object-types put", pump, "--wait");
    cli.json("objects edit Pump 1 --set note=rush --set tag=red");
    try (Tab tab = Tab.signedIn(cli)) {
      tab.open("object-types/Pump");
      tab.page().locator("details summary").click();
      tab.fill("definition", pump.replace("tag:", "label:"));
      tab.press("Save");
      tab.sees(".result", "discard the edits of \"tag\" in 1 object");
      tab.fill("definition", pump.replace("note:", "remark:"));
      assertThat(tab.button("Make the change anyway").count()).isZero();
      tab.press("Save");
      tab.sees(".result", "discard the edits of \"note\" in 1 object");
      EveryPageTest.keepPicture(tab, "losses");
      assertThat(cli.json("object-types show Pump").path("properties").has("note")).isTrue();
      tab.press("Make the change anyway");
      tab.sees(".result", "Saved");
      assertThat(cli.json("object-types show Pump").path("properties").has("note")).isFalse();

      tab.press("Delete Pump");
      tab.sees("#notice", "discard the edits of \"tag\" in 1 object");
      assertThat(cli.json("object-types list")).hasSize(1);
      tab.press("Make the change anyway");
      tab.page().waitForURL(tab.url("object-types"));
      assertThat(cli.json("object-types list")).isEmpty();
    }
  }

  @Test
  void aFailedRunIsReplayed() throws IOException {
    Client cli = Platform.shared().newOntology();
    new Pipe(cli, "counts", "id").program().input("{\"id\": 1, \"n\": 0}").run().succeeded();
    cli.put(
        "object-types put",
        """
        apiName: Count
        primaryKey: id
        properties: {id: {type: long}, n: {type: long}, go: {type: boolean, writeback: true}, share: {type: long, writeback: true}}
        datasources: [{type: stream, stream: counts, mode: mirror, propertyMapping: {id: id, n: n}}]
        """,
        "--wait");
    String definition =
        "apiName: divide\ncondition: {type: objectSet, objectType: Count, where: go == true}\neffects: [{type: action, set: {share: %s}}]";
    try (Tab tab = Tab.signedIn(cli)) {
      tab.open("automations/_new");
      tab.fill("definition", definition.formatted("12 / n"));
      tab.press("Save");
      tab.sees("h1", "divide");
      cli.json("objects edit Count 1 --set go=true");
      tab.sees(".status.bad", "Runs that have failed: 1");
      EveryPageTest.keepPicture(tab, "failed-automation");
      cli.put("automations upsert", definition.formatted("12 + n"));
      tab.press("Replay");
      tab.sees("tbody tr", "Succeeded");
      assertThat(cli.json("objects get Count 1").at("/properties/share").asLong()).isEqualTo(12);
    }
  }
}
