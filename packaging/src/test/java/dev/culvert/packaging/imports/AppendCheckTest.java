package dev.culvert.packaging.imports;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.testing.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cursor cannot show, an APPEND import finds by checking itself. */
class AppendCheckTest {
  private static final String BY_ID = "SELECT * FROM move WHERE id > ?";

  private Plant plant = Plant.direct();

  @AfterEach
  void close() {
    plant.close();
  }

  @Test
  void aBulkInsertThatCommitsAfterALaterRowArrivesWhole() throws SQLException {
    plant.sql("CREATE TABLE move (id bigserial, qty int); INSERT INTO move (qty) VALUES (0)");
    load(BY_ID);
    try (Connection slow = writer();
        Statement statement = slow.createStatement()) {
      statement.execute("INSERT INTO move (qty) SELECT generate_series(1, 50000)");
      plant.sql("INSERT INTO move (qty) VALUES (0)");
      assertThat(codes(plant.execute("moves"))).isEmpty();
      slow.commit();
    }
    JsonNode repair = plant.execute("moves");
    assertCounts(repair, 50_000, 0, 0);
    assertThat(repair.at("/warnings/0/message").asText()).contains("40001 were missing");
  }

  @Test
  void aCheckThatPassesIsShownAndReadsNoMore() {
    moves(20_000);
    load(BY_ID);
    String first = show().path("verifiedAt").asText();
    JsonNode again = plant.execute("moves");
    assertThat(again.path("rowsRead").asInt()).isEqualTo(10_000);
    assertThat(codes(again)).isEmpty();
    assertThat(Instant.parse(show().path("verifiedAt").asText())).isAfter(Instant.parse(first));
  }

  @Test
  void rowsWrittenDuringABuildAreNoDrift() throws Exception {
    moves(10);
    load(BY_ID);
    AtomicBoolean done = new AtomicBoolean();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try (Connection busy = writer();
        Statement statement = busy.createStatement()) {
      busy.setAutoCommit(true);
      Future<?> writing =
          thread.submit(
              () -> {
                while (!done.get()) {
                  statement.execute("UPDATE move SET qty = qty + 1 WHERE id = 5");
                }
                return null;
              });
      for (int i = 0; i < 3; i++) {
        JsonNode build = plant.execute("moves");
        assertThat(build.path("incremental").asBoolean()).isTrue();
        assertCounts(build, 0, 1, 0);
      }
      done.set(true);
      writing.get();
    } finally {
      thread.shutdown();
    }
  }

  @Test
  void oneValueFarAboveTheRestCostsOneRepair() {
    moves(3);
    plant.sql("INSERT INTO move VALUES (99999999, 0)");
    load(BY_ID);
    plant.sql("INSERT INTO move VALUES (4, 0)");
    assertThat(codes(plant.execute("moves"))).containsExactly("DRIFT_REPAIRED");
    plant.sql("INSERT INTO move VALUES (5, 0)");
    JsonNode next = plant.execute("moves");
    assertCounts(next, 1, 0, 0);
    assertThat(codes(next)).isEmpty();
    assertThat(next.path("watermark").asInt()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void purgedRowsStayAndAreNoDrift(boolean keyed) {
    moves(5);
    load(BY_ID, keyed, "reconcile", false, "lookback", 0);
    plant.sql("DELETE FROM move WHERE id < 4");
    JsonNode learning = plant.execute("moves");
    assertCounts(learning, 0, 0, 0);
    assertThat(codes(learning)).isEmpty();
    assertThat(plant.execute("moves").path("incremental").asBoolean()).isTrue();

    plant.sql("INSERT INTO move VALUES (-1, 1)");
    assertCounts(plant.execute("moves"), 1, 0, 0);
    assertThat(plant.rows("moves")).hasSize(6);
  }

  @Test
  void withoutAKeyAnotherCountIsReconciled() {
    moves(3);
    load(BY_ID, false);
    plant.sql("DELETE FROM move WHERE id = 2");
    assertCounts(plant.execute("moves"), 0, 0, 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aColumnThatDiffersOnEachRunIsWarnedOfOnceAndLeftOut(boolean postgres) {
    if (!postgres) {
      useMariaDb();
    }
    moves(3);
    load("SELECT move.*, now() AS read_at FROM move WHERE id > ?", true, "lookback", 0);
    plant.sql(postgres ? "SELECT 1" : "DO sleep(1)");
    JsonNode second = plant.execute("moves");
    assertThat(codes(second)).containsExactly("VOLATILE_QUERY");
    assertThat(second.at("/warnings/0/column").asText()).isEqualTo("read_at");
    assertThat(plant.execute("moves").path("rowsRead").asInt()).isZero();

    plant.sql("UPDATE move SET qty = 9 WHERE id = 1");
    JsonNode repair = plant.execute("moves");
    assertThat(codes(repair)).containsExactly("DRIFT_REPAIRED");
    assertThat(repair.at("/warnings/0/message").asText()).contains("at most");
  }

  @Test
  void aPurgeIsNoDriftBesideAColumnThatDiffersOnEachRun() {
    moves(3);
    load(
        "SELECT *, now() AS read_at FROM move WHERE id > ?",
        true,
        "lookback",
        0,
        "reconcile",
        false);
    assertThat(codes(plant.execute("moves"))).containsExactly("VOLATILE_QUERY");
    plant.sql("DELETE FROM move WHERE id = 1");
    assertThat(codes(plant.execute("moves"))).isEmpty();
  }

  @Test
  void aRepairThatFailsSaysWhyOldRowsWereRead() {
    moves(2);
    plant.sql("UPDATE move SET qty = id");
    load("SELECT * FROM move WHERE qty > ?", true, "column", "qty", "lookback", 0);
    plant.sql("INSERT INTO move VALUES (1, 3)");
    assertThat(plant.failure("moves").toString())
        .contains("KEY_VIOLATION", "differs from the source", "incremental.verify");
  }

  @Test
  void aChangeOfEveryRowIsDriftEachTime() {
    moves(3);
    load(BY_ID, true, "lookback", 0);
    for (int i = 0; i < 2; i++) {
      plant.sql("UPDATE move SET qty = qty + 1");
      assertThat(codes(plant.execute("moves"))).containsExactly("DRIFT_REPAIRED");
    }
  }

  @Test
  void aSlowCheckIsNotMadeOnEveryBuild() {
    moves(2);
    load(slowOnOldRows(1.1), true, "lookback", 0);
    assertThat(phases(plant.execute("moves"))).contains("check");
    assertThat(phases(plant.execute("moves"))).doesNotContain("check");
  }

  @Test
  void aCheckThatFailsHoldsUpNoNewRow() {
    moves(2);
    load("SELECT id, 10 / (qty + 1) AS share FROM move WHERE id > ?", true, "lookback", 0);
    plant.sql("UPDATE move SET qty = -1 WHERE id = 1; INSERT INTO move VALUES (3, 0)");
    String verified = show().path("verifiedAt").asText();
    JsonNode build = plant.execute("moves");
    assertCounts(build, 1, 0, 0);
    assertThat(codes(build)).containsExactly("NOT_VERIFIED");
    assertThat(show().path("verifiedAt").asText()).isEqualTo(verified);
  }

  @Test
  void aCheckGivesWayBeforeTheTimeout() {
    moves(2);
    String query = "SELECT id, pg_sleep(qty)::text AS pause FROM move WHERE id > ?";
    Map<String, Object> incremental = Map.of("column", "id", "initialValue", 0, "lookback", 0);
    plant.load(
        "moves",
        query,
        "importMode",
        "APPEND",
        "primaryKey",
        List.of("id"),
        "incremental",
        incremental,
        "timeoutSeconds",
        6);
    plant.sql("UPDATE move SET qty = 100 WHERE id = 1; INSERT INTO move VALUES (3, 0)");
    JsonNode build = plant.execute("moves");
    assertCounts(build, 1, 0, 0);
    assertThat(build.at("/warnings/0/message").asText()).contains("timeout");
  }

  @Test
  void aReloadThatTheCheckWaitedForIsNotTakenForAnEmptyTable() throws Exception {
    moves(3);
    plant.sql(
        """
        CREATE FUNCTION moves() RETURNS SETOF move STABLE LANGUAGE plpgsql SECURITY DEFINER
        AS 'BEGIN RETURN QUERY TABLE move; END';
        GRANT TRUNCATE ON move TO PUBLIC;
        """);
    load("SELECT * FROM moves() WHERE id > ?");
    try (Connection reload = writer();
        Statement statement = reload.createStatement()) {
      statement.execute("TRUNCATE move; INSERT INTO move SELECT generate_series(1, 3), 0");
      JsonNode build = plant.cli().json("connectivity execute erp moves");
      await("the read waits")
          .atMost(Duration.ofSeconds(60))
          .until(() -> !plant.sql("SELECT count(*) FROM pg_locks WHERE NOT granted").equals("0"));
      reload.commit();
      assertCounts(plant.cli().json("builds show", build.path("rid").asText(), "--wait"), 0, 0, 0);
    }
  }

  @Test
  void theFirstBuildSaysWhichRowsNoWatermarkSelects() {
    useMariaDb();
    plant.sql(
        """
        CREATE TABLE move (id int, at datetime NOT NULL);
        INSERT INTO move VALUES (1, '0000-00-00'), (2, '1900-01-01'), (3, '2025-01-01');
        """);
    Object[] settings = {"column", "at", "initialValue", "2020-01-01"};
    JsonNode warning = load("SELECT * FROM move WHERE at > ?", true, settings).at("/warnings/0");
    assertThat(warning.path("code").asText()).isEqualTo("BELOW_INITIAL_VALUE");
    assertThat(warning.path("count").asInt()).isEqualTo(2);
    assertThat(codes(plant.execute("moves"))).isEmpty();
    assertThat(codes(load("SELECT * FROM move WHERE at > ? OR at < '2020-01-01'", true, settings)))
        .containsExactly("ZERO_DATE");
  }

  @Test
  void anUnsoundMarkerIsRefusedAtThePut() {
    Map<String, Object> definition =
        Map.of(
            "apiName", "sums",
            "importMode", "APPEND",
            "query", "SELECT id, sum(qty), max(at) AS at FROM move WHERE at > ? GROUP BY id",
            "primaryKey", List.of("id"),
            "incremental", Map.of("column", "at", "initialValue", 0));
    assertThat(plant.cli().refusal("connectivity import erp", definition).path("hint").asText())
        .contains("HAVING");
  }

  @ParameterizedTest
  @CsvSource({"uuid, 0", "varchar(19), 2020-01-01", "integer, 2020-01-01"})
  void aCursorOfAnotherTypeIsNamed(String type, String initial) {
    plant.sql("CREATE TABLE move (id int, at " + type + ")");
    define("SELECT * FROM move WHERE at > ?", true, "column", "at", "initialValue", initial);
    assertThat(plant.failure("moves").path("message").asText())
        .contains("incremental.", "\"at\" is of type");
    JsonNode stored = show();
    Map<String, Object> again = new HashMap<>();
    Stream.of("apiName", "importMode", "query", "primaryKey", "incremental")
        .forEach(field -> again.put(field, stored.get(field)));
    assertThat(plant.cli().refusal("connectivity import erp", again, "--dry-run").toString())
        .contains("is of type");
  }

  private static String slowOnOldRows(double seconds) {
    return "SELECT id, pg_sleep(%s * (2 - id))::text AS pause FROM move WHERE id > ?"
        .formatted(seconds);
  }

  private void useMariaDb() {
    plant.close();
    plant = Plant.direct(Platform.shared(), MariaDbServer.shared());
  }

  private void moves(int count) {
    String numbers =
        plant.server() instanceof PostgresServer
            ? "generate_series(1, " + count + ") AS seq"
            : "seq_1_to_" + count;
    plant.sql(
        "CREATE TABLE move (id int NOT NULL, qty int); INSERT INTO move SELECT seq, 0 FROM "
            + numbers);
  }

  private JsonNode load(String query) {
    return load(query, true);
  }

  private JsonNode load(String query, boolean keyed, Object... settings) {
    define(query, keyed, settings);
    return plant.execute("moves");
  }

  private void define(String query, boolean keyed, Object... settings) {
    Map<Object, Object> incremental =
        new HashMap<>(Map.of("column", "id", "initialValue", -9, "insertOnly", !keyed));
    for (int i = 0; i < settings.length; i += 2) {
      incremental.put(settings[i], settings[i + 1]);
    }
    List<String> key = keyed ? List.of("id") : List.of();
    plant.define(
        "moves", query, "importMode", "APPEND", "primaryKey", key, "incremental", incremental);
  }

  private JsonNode show() {
    return plant.cli().json("connectivity show moves");
  }

  private Connection writer() throws SQLException {
    Connection connection = plant.jdbc();
    connection.setAutoCommit(false);
    return connection;
  }

  private static List<String> codes(JsonNode build) {
    return build.path("warnings").findValuesAsText("code");
  }

  private static List<String> phases(JsonNode build) {
    return build.at("/progress/phases").findValuesAsText("name");
  }
}
