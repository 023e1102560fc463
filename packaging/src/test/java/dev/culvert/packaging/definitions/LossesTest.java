package dev.culvert.packaging.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.streams.Pipe;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Puts and deletes that would destroy data, or break what is downstream. */
class LossesTest {
  private static final String PUMP =
      """
      apiName: Pump
      primaryKey: id
      properties: {id: {type: string}, qty: {type: decimal}, note: {type: string, writeback: true}}
      datasources: [{type: dataset, dataset: %s, propertyMapping: {id: id, qty: qty}}]
      """;
  private static final String TRANSFORM =
      "--- {apiName: %s, inputs: {t: {dataset: %s}}, sql: '%s'}";

  private final Plant plant = Plant.direct();
  private final Client cli = plant.cli();

  @AfterEach
  void close() {
    plant.close();
  }

  @Test
  void aTypesEditsAndAutomationsAreNamedAndForceIsAudited() {
    plant.load("pumps", "SELECT 1 AS id, 5 AS qty");
    String pump = PUMP.formatted("pumps");
    cli.put("object-types put", pump, "--wait");
    cli.json("objects edit Pump 1 --set note=rush");
    cli.put(
        "automations upsert",
        "--- {apiName: flag, condition: {type: objectSet, objectType: Pump, where: qty > 9}, effects: [{type: action, set: {note: \"'big'\"}}]}");

    String dropped = pump.replace("note:", "remark:");
    JsonNode refusal = cli.refusal("object-types put", dropped);
    assertConflict(refusal, "edits of \"note\" in 1 object", "break automation \"flag\"");
    assertThat(cli.refusal("object-types put", dropped, "--dry-run")).isEqualTo(refusal);
    String reused =
        pump.replace("note:", "remark: {type: string, writeback: true, renamedFrom: note}, note:");
    assertConflict(cli.refusal("object-types put", reused), "break automation \"flag\"");
    assertThat(forced()).isEmpty();

    cli.put("object-types put", reused, "--force", "--wait");
    assertThat(cli.json("objects get Pump 1").at("/properties/remark").asText()).isEqualTo("rush");
    cli.json("automations delete flag");
    assertConflict(cli.error("object-types delete Pump"), "edits of \"remark\" in 1 object");
    cli.json("object-types delete Pump --force");
    assertThat(forced()).hasSize(2).contains("Pump: discard the edits of \"remark\" in 1 object");
  }

  @Test
  void aColumnOrAProducerThatIsNeededFarDownstreamStays() {
    plant.load("pumps", "SELECT 1 AS id, 5 AS qty, 0 AS spare");
    cli.put("transforms put", TRANSFORM.formatted("first", "pumps", "SELECT * FROM t"));
    cli.put("transforms put", TRANSFORM.formatted("second", "first", "SELECT * FROM t"));
    cli.put("transforms put", TRANSFORM.formatted("total", "first", "SELECT sum(qty) AS n FROM t"));
    cli.put("object-types put", PUMP.formatted("second"));
    String[] readers = {"break transform \"total\"", "break object type \"Pump\"", "qty"};

    for (String columns : List.of("id", "id, DATE ''2026-01-01'' AS qty")) {
      String narrower = TRANSFORM.formatted("first", "pumps", "SELECT " + columns + " FROM t");
      assertConflict(cli.refusal("transforms put", narrower, "--dry-run"), readers);
    }
    String narrower =
        "--- {apiName: pumps, importMode: SNAPSHOT, query: SELECT 1 AS id, allowSchemaChanges: true}";
    JsonNode refusal = cli.refusal("connectivity import erp", narrower);
    assertConflict(refusal, readers);
    assertThat(cli.refusal("connectivity import erp", narrower, "--dry-run")).isEqualTo(refusal);
    assertConflict(
        cli.refusal("connectivity import erp", narrower.replace("{", "{dataset: other, ")),
        "break transform \"first\" (nothing would write its input, dataset \"pumps\")");
    assertConflict(cli.error("connectivity delete pumps"), "transform \"first\"");
    assertConflict(cli.error("transforms delete first"), "\"second\"", "\"total\"");

    plant.define("pumps", "SELECT 1 AS id, 5.5::float8 AS qty", "allowSchemaChanges", true);
    cli.json("connectivity pause erp");
    assertThat(cli.put("connectivity import erp", narrower).path("warnings").toString())
        .contains("has not checked");
    cli.json("transforms delete total");
    cli.put("transforms put", TRANSFORM.formatted("first", "pumps", "SELECT id FROM t"), "--force");
    cli.json("transforms delete first --force");
    assertThat(forced()).hasSize(2);
  }

  @Test
  void historyThatTheSourcePurgedIsGuardedAlsoOnceItsImportHasGone() {
    String keeping =
        """
        --- {apiName: log, importMode: APPEND, primaryKey: [id], allowSchemaChanges: true,
         query: 'SELECT id, 2 AS v FROM generate_series(1, 3) id WHERE id > ?',
         incremental: {column: id, initialValue: 0, reconcile: false}}
        """;
    cli.put("connectivity import erp", keeping);
    plant.execute("log");
    String rows = "no source holds any more (it has 3 rows)";

    assertConflict(cli.refusal("connectivity import erp", keeping.replace("false", "true")), rows);
    assertConflict(
        cli.refusal("connectivity import erp", keeping.replace(", 2 AS v", "")),
        "drop the column \"v\"");
    cli.json("connectivity delete log");
    assertConflict(cli.error("streams create --api-name s --key id --dataset log"), rows);
    assertConflict(cli.error("datasets delete log"), rows);
    cli.json("datasets delete log --force");
  }

  @Test
  void aStreamsRowsAndItsDatasetsReadersAreNamed() throws IOException {
    new Pipe(cli, "mes", "id", "--dataset", "reports")
        .program()
        .input("[{\"id\": 1}, {\"id\": 2}]")
        .run()
        .succeeded();
    cli.put("transforms put", TRANSFORM.formatted("copy", "reports", "SELECT * FROM t"));

    assertConflict(cli.error("streams create --api-name mes --key id"), "transform \"copy\"");
    assertConflict(cli.error("streams delete mes"), "transform \"copy\"", "discard its 2 rows");
    cli.json("streams delete mes --force");
  }

  @Test
  void aColumnThatTurnsIntoADecimalAndGrowsChangesNoObject() {
    String query = "SELECT n AS id, n AS qty FROM unnest('{7, 1.5, 2.50}'::numeric[]) n";
    plant.load("pumps", query, "columnTypes", Map.of("id", "string", "qty", "string"));
    cli.put("object-types put", PUMP.formatted("pumps"), "--wait");
    cli.json("objects edit Pump 2.50 --set note=rush");
    JsonNode objects = cli.json("objects list Pump").path("objects");

    for (String type : List.of("decimal(38,1)", "decimal(38,3)")) {
      plant.load(
          "pumps",
          query,
          "allowSchemaChanges",
          true,
          "columnTypes",
          Map.of("id", type, "qty", type));
      assertThat(cli.json("objects list Pump").path("objects"))
          .containsExactlyInAnyOrderElementsOf(objects);
    }
    assertThat(cli.json("objects history Pump 2.50")).hasSize(2);
  }

  private List<String> forced() {
    return cli.json("audit")
        .valueStream()
        .filter(event -> event.path("action").asText().endsWith(".force"))
        .map(event -> event.path("subject").asText())
        .toList();
  }

  private static void assertConflict(JsonNode error, String... named) {
    assertThat(error.path("code").asText()).as("%s", error).isEqualTo("CONFLICT");
    assertThat(error.path("message").asText()).contains(named);
    assertThat(error.path("hint").asText()).contains("--force");
  }
}
