package dev.culvert.packaging.transforms;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SqlTest {
  private static Plant plant;
  private static Client reader;

  @BeforeAll
  static void defineObjects() {
    plant = Plant.direct();
    plant.sql(
        """
        CREATE TABLE stock (id int, price numeric(12,3), seen timestamptz, note text);
        INSERT INTO stock VALUES (1, 0.125, '2026-03-01 08:15Z', E'a\\tb'), (2, 10, NULL, NULL), (3, 99, NULL, 'gone')
        """);
    plant.load("stock", "SELECT * FROM stock");
    plant
        .cli()
        .put(
            "object-types put",
            """
        apiName: Stock
        primaryKey: id
        properties:
          id: {type: long}
          price: {type: decimal}
          seen: {type: timestamptz}
          note: {type: string}
          twice: {type: decimal, derived: price + price}
          checked: {type: boolean, writeback: true}
        datasources:
          - {type: dataset, dataset: stock, propertyMapping: {id: id, price: price, seen: seen, note: note}}
        """,
            "--wait");
    plant.sql("DELETE FROM stock WHERE id = 3");
    plant.execute("stock");
    plant.cli().json("objects edit Stock 1 --set checked=true");
    reader = plant.platform().member(plant.cli().ontology(), "reader");
  }

  @AfterAll
  static void close() {
    plant.close();
  }

  @Test
  void aReaderSeesLiveObjectsExactly() {
    assertThat(reader.json("sql", "FROM Stock WHERE checked").path("rows"))
        .hasToString(
            "[{\"id\":1,\"price\":\"0.125\",\"seen\":\"2026-03-01T08:15:00Z\",\"note\":\"a\\tb\",\"twice\":\"0.250\",\"checked\":true}]");
    ObjectNode sum = (ObjectNode) reader.json("sql", "SELECT sum(price) AS p FROM stock;");
    assertThat(sum.remove("sync").path("stale")).hasToString("false");
    assertThat(sum)
        .hasToString(
            "{\"columns\":[{\"name\":\"p\",\"type\":\"decimal(38,3)\"}],\"rows\":[{\"p\":\"10.125\"}]}");
  }

  @Test
  void peopleGetATable() {
    assertThat(
            reader
                .with("\uFEFFSELECT id, note\r\nFROM Stock ORDER BY id DESC\r\n")
                .attempt("sql -")
                .succeeded()
                .lines())
        .containsExactly("id  note", "2   -", "1   a\\tb");
  }

  @Test
  void onlyDevelopersSeeDatasetsAndNobodyAnotherOntologys() {
    String both = "SELECT count(*) AS n FROM objects.Stock o JOIN datasets.stock d USING (id)";
    assertThat(plant.cli().json("sql", both).at("/rows/0/n").asInt()).isEqualTo(2);
    assertThat(plant.cli().json("sql", "FROM stock").path("columns")).hasSize(4);
    assertThat(plant.cli().json("sql", "FROM Stock").path("columns")).hasSize(6);
    assertThat(plant.cli().error("sql", "FROM Stock a, stock b").path("hint").asText())
        .contains("datasets.NAME");
    assertThat(reader.error("sql", both).path("code").asText()).isEqualTo("NOT_FOUND");
    assertThat(plant.platform().newOntology().error("sql", "FROM Stock").path("code").asText())
        .isEqualTo("NOT_FOUND");
  }

  /** The server's heap is 512 MB, and JSON takes six bytes for a control character. */
  @Test
  void anAnswerThatIsTooLargeIsRefusedWithinTheHeap() {
    for (String value : List.of("repeat('x', 200000000)", "repeat(chr(1), 30000000)")) {
      assertThat(reader.error("sql", "SELECT " + value + " AS s").path("message").asText())
          .contains("sql-reply-bytes");
    }
  }

  @Test
  void itIsConfinedAndExplainsItsErrors() {
    String token = plant.platform().data().resolve("admin.token").toString();
    assertThat(reader.error("sql", "FROM read_text('" + token + "')").path("message").asText())
        .contains("read_text()", "not allowed");
    assertThat(reader.error("sql", "DELETE FROM Stock").path("message").asText())
        .contains("not one SELECT");
    assertThat(reader.error("sql", "FROM Stok").path("hint").asText())
        .contains("Did you mean \"Stock\"?");
    JsonNode error = reader.error("sql", "SELECT prize FROM Stock");
    assertThat(error.path("message").asText()).contains("line 1, column 8");
    assertThat(error.path("hint").asText()).contains("price");
  }
}
