package dev.culvert.packaging.imports;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.MariaDbServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AppendTest {
  private static final String QUERY = "SELECT * FROM move WHERE at > ?";

  private final Plant plant = Plant.direct();

  @BeforeEach
  void createTable() {
    plant.sql(
        """
        CREATE TABLE move (id integer, qty integer, at timestamp NOT NULL);
        INSERT INTO move VALUES (1, 5, '2025-01-01'), (2, 5, '2025-02-01'), (3, 5, '2025-03-01');
        """);
  }

  @AfterEach
  void close() {
    plant.close();
  }

  @Test
  void itReadsOnlyFromTheWatermarkLessTheLookback() {
    JsonNode first = load(QUERY, true, "verify", false);
    assertThat(first.path("watermark").asText()).isEqualTo("2025-03-01T00:00:00");
    assertThat(first.path("warnings")).isEmpty();

    plant.sql("INSERT INTO move VALUES (4, 1, '2025-02-28 22:00:01'), (5, 1, '2025-02-28 22:00')");
    JsonNode second = plant.execute("moves");
    assertThat(second.path("rowsRead").asInt()).isEqualTo(2);
    assertCounts(second, 1, 0, 0);

    plant.sql("DELETE FROM move WHERE id = 1");
    assertCounts(plant.execute("moves", "--reconcile"), 1, 0, 1);
    assertThat(ids()).containsExactly(2, 3, 4, 5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          at::date               | 2020/1/1          | "2025-03-01"           | 1
          at AT TIME ZONE 'UTC'  | 2020-01-01        | "2025-03-01T00:00:00Z" | 1
          id * 10000000000       | 0                 | 30000000000            | 1
          (id * 0.5)::numeric(4,2) | -1              | "1.50"                 | 3
          """)
  void everyKindOfCursorResumes(String expression, String initial, String watermark, int reread) {
    String query = "SELECT id, %1$s AS at FROM move WHERE %1$s > ?".formatted(expression);
    assertThat(load(query, true, "initialValue", initial).path("watermark")).hasToString(watermark);
    JsonNode again = plant.execute("moves");
    assertThat(again.path("rowsRead").asInt()).isEqualTo(reread);
    assertThat(again.path("watermark")).hasToString(watermark);
    assertCounts(again, 0, 0, 0);
  }

  @Test
  void aColumnInAnotherZoneIsJudgedByThatZonesClock() {
    // The source's own clock is 5:45 ahead of UTC, so to it this row lies in the past.
    plant.sql("INSERT INTO move VALUES (4, 1, now() AT TIME ZONE 'UTC' + interval '5 hours')");
    assertThat(load(QUERY, true, "zone", "UTC").path("watermark").asText())
        .startsWith("2025-03-01");
    assertThat(load(QUERY, true).path("watermark").asText()).isGreaterThan("2025-03-02");
  }

  @Test
  void aMariaDbDatetimeIsJudgedByTheServersZoneAndNotTheSessions() {
    try (Plant mes = Plant.direct(plant.platform(), MariaDbServer.shared())) {
      String present =
          mes.sql(
              """
              CREATE TABLE move AS SELECT 1 AS id, now() AS at UNION SELECT 2, now() + INTERVAL 3 HOUR;
              SELECT at FROM move WHERE id = 1;
              """);
      Map<String, String> settings = Map.of("column", "at", "initialValue", "2020-01-01");
      JsonNode build =
          mes.load(
              "moves",
              QUERY,
              "importMode",
              "APPEND",
              "primaryKey",
              List.of("id"),
              "incremental",
              settings);
      assertThat(build.path("watermark").asText()).isEqualTo(present.replace(' ', 'T'));
    }
  }

  @Test
  void theFirstBuildSaysWhenNullsWouldBeLeftOut() {
    plant.sql("ALTER TABLE move ALTER at DROP NOT NULL");
    assertThat(load(QUERY, true).at("/warnings/0/message").asText()).contains("OR at IS NULL");
    assertThat(plant.execute("moves").path("warnings")).isEmpty();
    assertThat(load(QUERY + " OR \"at\" is null", true).path("warnings")).isEmpty();
  }

  @Test
  void aChangedQueryOrColumnStartsOver() {
    load(QUERY, true);
    JsonNode narrowed = load(QUERY + " AND id > 1", true);
    assertThat(narrowed.path("reason").asText()).isEqualTo("the query changed");
    assertCounts(narrowed, 0, 0, 1);

    plant.sql("ALTER TABLE move ADD note text DEFAULT 'old'");
    assertThat(plant.execute("moves").path("incremental").asBoolean()).isFalse();
    assertThat(plant.rows("moves")).map(row -> row.path("note").asText()).containsOnly("old");

    plant.sql("ALTER TABLE move DROP id CASCADE");
    define(QUERY, true);
    assertThat(plant.failure("moves").path("code").asText()).isEqualTo("SCHEMA_CHANGED");
  }

  @Test
  void aSnapshotInBetweenLeavesNoWatermarkBehind() {
    load(QUERY, true);
    plant.load("moves", "SELECT * FROM move WHERE false");
    load(QUERY, true);
    assertThat(ids()).containsExactly(1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void historyOutlivesAPurgeUntilSomeoneReconciles(boolean keyed) {
    load(QUERY, keyed, "reconcile", false);
    plant.sql("DELETE FROM move WHERE id = 1");
    assertCounts(load(QUERY + " AND true", keyed, "reconcile", false), 0, 0, 0);
    plant.sql("ALTER TABLE move ADD note text DEFAULT 'old'");
    plant.execute("moves");
    assertThat(ids()).containsExactly(1, 2, 3);

    assertCounts(plant.execute("moves", "--reconcile"), 0, 0, 1);
    assertThat(ids()).containsExactly(2, 3);
  }

  @Test
  void postgresOwnOperatorIsWrittenTwice() {
    load("SELECT * FROM move WHERE to_jsonb(move) ?? 'qty' AND at > ? /* ? */ AND at > ?", true);
    assertThat(ids()).containsExactly(1, 2, 3);
  }

  private JsonNode load(String query, boolean keyed, Object... settings) {
    define(query, keyed, settings);
    return plant.execute("moves");
  }

  private void define(String query, boolean keyed, Object... settings) {
    Map<Object, Object> incremental =
        new HashMap<>(Map.of("column", "AT", "initialValue", "2020-01-01", "insertOnly", !keyed));
    for (int i = 0; i < settings.length; i += 2) {
      incremental.put(settings[i], settings[i + 1]);
    }
    List<String> key = keyed ? List.of("ID") : List.of();
    plant.define(
        "moves", query, "importMode", "APPEND", "primaryKey", key, "incremental", incremental);
  }

  private List<Integer> ids() {
    return plant.rows("moves").stream().map(row -> row.path("id").asInt()).sorted().toList();
  }
}
