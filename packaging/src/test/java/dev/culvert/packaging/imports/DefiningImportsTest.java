package dev.culvert.packaging.imports;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.DatabaseServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefiningImportsTest {
  private static Plant plant;
  private static Client cli;

  @BeforeAll
  static void start() {
    plant = Plant.direct();
    cli = plant.cli();
    plant.sql(
        """
        CREATE TABLE move (id integer PRIMARY KEY, amount numeric(9,2), at timestamp);
        INSERT INTO move SELECT n, 1.5, '2025-01-01' FROM generate_series(1, 9) n;
        CREATE SCHEMA old;
        CREATE TABLE "WorkOrder" (a integer, b integer, PRIMARY KEY (b, a));
        CREATE TABLE old.work_order (n integer);
        CREATE TABLE "工单.2,x" (n integer);
        """);
    plant.load("held", "SELECT * FROM move");
  }

  @AfterAll
  static void close() {
    plant.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          new  | SELECT * FROM mvoe |                       | SOURCE_QUERY_FAILED | mvoe
          new  | DELETE FROM move   |                       | QUERY_NOT_READ_ONLY | DELETE
          new  | SELECT * FROM move | primaryKey: [amuont]  | INVALID_DEFINITION  | amount
          new  | SELECT * FROM move | dataset: held         | CONFLICT            | one producer
          new  | SELECT * FROM move | timeoutSeconds: 99999 | LIMIT_EXCEEDED      | import-seconds
          held | SELECT id FROM move |                      | SCHEMA_CHANGED      | amount
          new  | SELECT * FROM move | incremental: {column: at, initialValue: 0, insertOnly: true} | INVALID_DEFINITION | WHERE at > ?
          new  | SELECT * FROM move WHERE id > ? | incremental: {column: at, initialValue: 0, insertOnly: true} | INVALID_DEFINITION | of type timestamp
          """)
  void aDryRunFindsWhatABuildWould(
      String name, String query, String field, String code, String mention) {
    String more = field == null ? "" : field;
    String mode = more.startsWith("incremental") ? "APPEND" : "SNAPSHOT";
    String yaml = "apiName: %s\nimportMode: %s\nquery: %s\n%s".formatted(name, mode, query, more);
    JsonNode error = cli.refusal("connectivity import erp --dry-run", yaml);
    assertThat(error.path("code").asText()).isEqualTo(code);
    assertThat(error.toString()).contains(mention);
  }

  @Test
  void aDryRunThatPassesRunsAndChangesNothing() {
    List<JsonNode> before = everything();
    Map<String, String> failsOnceRun =
        Map.of(
            "apiName", "new", "importMode", "SNAPSHOT", "query", "SELECT 1 / (id - 1) FROM move");
    assertThat(cli.put("connectivity import erp --dry-run", failsOnceRun).path("warnings"))
        .isEmpty();
    assertThat(cli.json("connectivity explore erp --dry-run --create-imports old.work_order"))
        .hasSize(1);
    assertThat(everything()).isEqualTo(before);
  }

  @Test
  void tablesBecomeImportsWithoutOverwritingAny() {
    String tables = "public.WorkOrder,old.work_order,public.\"工单.2,x\"";
    JsonNode made = cli.json("connectivity explore erp --create-imports", tables);
    assertThat(made)
        .map(each -> each.path("apiName").asText())
        .containsExactly("work-order", "old-work-order", "工单-2-x");
    assertThat(made.at("/0/primaryKey")).hasToString("[\"b\",\"a\"]");
    assertThat(cli.json("connectivity explore erp --create-imports", tables)).isEqualTo(made);
    assertThat(plant.execute("工单-2-x").path("status").asText()).isEqualTo("SUCCEEDED");

    plant.connect("mes", plant.lan().port(), DatabaseServer.PASSWORD);
    JsonNode other = cli.json("connectivity explore mes --create-imports old.work_order");
    assertThat(other.at("/0/apiName").asText()).isEqualTo("mes-old-work-order");
    assertThat(cli.error("connectivity execute erp mes-old-work-order").path("hint").asText())
        .contains("\"mes\"");
  }

  @Test
  void anImportIsFoundAgainAfterItsTableHasChanged() {
    plant.sql(
        "CREATE TABLE ticket (id integer PRIMARY KEY); CREATE TABLE note (id integer PRIMARY KEY)");
    JsonNode made = cli.json("connectivity explore erp --create-imports ticket").path(0);
    plant.sql("CREATE TABLE old.ticket () INHERITS (public.ticket, note)");

    JsonNode again = cli.json("connectivity explore erp --create-imports public.ticket,note");

    assertThat(again.at("/0/rid")).isEqualTo(made.path("rid"));
    assertThat(again.at("/0/warnings/0").asText()).contains("left as it is", "primaryKey []");
    assertThat(again.at("/1/warnings/0").asText()).contains("public.note: ", "FROM ONLY");
    assertThat(cli.attempt("connectivity explore erp --table note").succeeded())
        .contains("inherit");
  }

  @Test
  void aPreviewShowsRowsAsAnExportWould() {
    String show = "connectivity explore erp --table public.move";
    assertThat(cli.json(show).has("rows")).isFalse();
    assertThat(cli.json(show, "--preview").path("rows")).hasSize(5).isSubsetOf(plant.rows("held"));
    assertThat(cli.attempt(show, "--preview", "--rows", 1).succeeded())
        .contains("Primary key: id")
        .containsPattern("1 +1.50 +2025-01-01T00:00:00");
    assertThat(cli.attempt(show, "--search", "move").exit()).isEqualTo(2);
  }

  @Test
  void noRowIsPreviewedFromBehindAnAgent() {
    Client site = plant.platform().newOntology();
    site.json("connectivity agent register --api-name box --display-name Box");
    site.put(
        "connectivity egress create",
        "{\"apiName\": \"r\", \"host\": \"erp\", \"port\": 5432, \"agents\": [\"box\"]}");
    site.put(
        "connectivity connection",
        "apiName: erp\nurl: jdbc:postgresql://erp/erp\nusername: a\negress: r");
    assertThat(site.error("connectivity explore erp --table a.b --preview").path("code").asText())
        .isEqualTo("FORBIDDEN");
  }

  private static List<JsonNode> everything() {
    return List.of(
        cli.json("connectivity list"), cli.json("datasets list"), plant.admin().json("audit"));
  }
}
