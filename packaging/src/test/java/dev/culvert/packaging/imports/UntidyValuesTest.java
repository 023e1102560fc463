package dev.culvert.packaging.imports;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.MariaDbServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbers of no fixed scale, and keys that the source's own rules allow. */
class UntidyValuesTest {
  private final Plant plant = Plant.direct();

  @BeforeEach
  void createTable() {
    plant.sql(
        """
        CREATE TABLE paid (id int NOT NULL, amount numeric);
        INSERT INTO paid VALUES (1, 99.8), (2, 221), (3, NULL);
        """);
  }

  @AfterEach
  void close() {
    plant.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPlainNumericHasTheGreatestScaleSoFar(boolean append) {
    load(append, Map.of(), true);
    assertThat(amounts()).containsExactlyInAnyOrder("99.8", "221.0", "null");
    assertThat(plant.cli().json("sql", "SELECT max(amount) AS most FROM paid").at("/rows/0/most"))
        .hasToString("\"221.0\"");

    plant.sql("INSERT INTO paid VALUES (4, 0.125)");
    assertCounts(plant.execute("paid"), 1, 0, 0);
    plant.sql("DELETE FROM paid WHERE id = 4");
    assertCounts(plant.execute("paid"), 0, 0, 1);
    assertThat(amounts()).containsExactlyInAnyOrder("99.800", "221.000", "null");
    assertThat(plant.execute("paid").path("incremental").asBoolean()).isEqualTo(append);
  }

  @Test
  void aDatasetThatHoldsItAsTextFollowsAndKeepsItsPurgedRows() {
    plant.sql("INSERT INTO paid VALUES (4, 0.125)");
    load(true, Map.of("amount", "string"), false);
    assertThat(amounts()).containsExactlyInAnyOrder("99.8", "221", "null", "0.125");
    plant.sql("DELETE FROM paid WHERE id = 4");

    assertCounts(load(true, Map.of(), false), 0, 0, 0);
    assertThat(amounts()).containsExactlyInAnyOrder("99.800", "221.000", "null", "0.125");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'NaN'", "1e38", "1e-39", "1e-36"})
  void aValueThatCannotFitNamesTheWayToKeepIt(String value) {
    plant.sql("INSERT INTO paid VALUES (4, " + value + ")");
    plant.define("paid", "SELECT * FROM paid");
    JsonNode error = plant.failure("paid");
    assertThat(error.path("code").asText()).isEqualTo("VALUE_NOT_REPRESENTABLE");
    assertThat(error.path("hint").asText()).contains("columnTypes {\"amount\": \"string\"}");
    assertCounts(load(false, Map.of("amount", "string"), true), 4, 0, 0);
  }

  @Test
  void aKeyThatAnInheritingTableRepeatsNamesOnly() {
    plant.sql("CREATE TABLE paid_old () INHERITS (paid); INSERT INTO paid_old VALUES (1, 0)");
    plant.define("paid", "SELECT * FROM paid", "primaryKey", List.of("id"));
    assertThat(plant.failure("paid").path("hint").asText()).contains("FROM ONLY paid");
  }

  @Test
  void aZeroDateInAKeyIsNotCalledNull() {
    try (Plant mes = Plant.direct(plant.platform(), MariaDbServer.shared())) {
      mes.sql("CREATE TABLE price (day date PRIMARY KEY); INSERT INTO price VALUES ('0000-00-00')");
      mes.define("price", "SELECT * FROM price", "primaryKey", List.of("day"));
      assertThat(mes.failure("price").toString()).contains("0000-00-00", "columnTypes");
    }
  }

  private JsonNode load(boolean append, Map<String, String> types, boolean reconcile) {
    List<Object> fields =
        new ArrayList<>(List.of("primaryKey", List.of("id"), "columnTypes", types));
    if (append) {
      Map<String, Object> settings =
          Map.of("column", "id", "initialValue", 0, "reconcile", reconcile);
      fields.addAll(List.of("importMode", "APPEND", "incremental", settings));
    }
    return plant.load(
        "paid", "SELECT * FROM paid" + (append ? " WHERE id > ?" : ""), fields.toArray());
  }

  private List<String> amounts() {
    return plant.rows("paid").stream().map(row -> row.path("amount").asText()).toList();
  }
}
