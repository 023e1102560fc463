package dev.culvert.packaging.imports;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Plant;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A sudden loss of rows waits for a second read, or for a person. */
class RemovalHoldTest {
  private static final String FILL = "INSERT INTO stock SELECT generate_series(1, %s)";
  private static final String WAITING =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";

  private final Plant plant = Plant.direct();

  @BeforeEach
  void createTable() {
    plant.sql("CREATE TABLE stock (id int NOT NULL);" + FILL.formatted(200));
  }

  @AfterEach
  void close() {
    plant.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReadBetweenEmptyingAndReloadingCommitsNothing(boolean append) throws Exception {
    load(append);
    plant.sql("TRUNCATE stock");
    assertHeld();
    assertHeld();
    plant.sql(FILL.formatted(200));
    assertCounts(plant.execute("stock"), 0, 0, 0);

    assertThat(age("20 minutes")).as("holds left").isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLossThatALaterReadAgreesWithIsCommittedUnasked(boolean append) throws Exception {
    load(append);
    plant.sql("DELETE FROM stock WHERE id > 50");
    assertHeld();
    plant.sql("INSERT INTO stock VALUES (1000)");
    age("15 minutes");
    await("the loss is committed").atMost(Duration.ofSeconds(60)).until(() -> rows() == 51);
    assertThat(plant.cli().json("connectivity show stock").at("/lastBuild/trigger").asText())
        .isEqualTo("HELD_REMOVAL");
  }

  @Test
  void aReloadThatIsUnderWayOrYesterdaysConfirmsNothing() throws Exception {
    load(false);
    plant.sql("TRUNCATE stock");
    assertHeld();
    plant.sql(FILL.formatted(60));
    age("15 minutes");
    assertHeld();
    age("1 day");
    assertHeld();
  }

  @Test
  void aSlowReadCountsFromWhenItBegan() throws Exception {
    load(false);
    plant.sql("TRUNCATE stock");
    assertHeld();
    JsonNode build;
    try (Connection other = plant.jdbc();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("SELECT pg_advisory_xact_lock(1)");
      plant.sql(
          """
          ALTER TABLE stock RENAME TO emptied;
          CREATE VIEW stock AS SELECT 1 AS id FROM pg_advisory_xact_lock_shared(1);
          """);
      build = plant.cli().json("connectivity execute erp stock");
      await("the read waits")
          .atMost(Duration.ofSeconds(60))
          .until(() -> !plant.sql(WAITING).equals("0"));
      setHeldAt("now() - interval '1 hour'");
      other.rollback();
    }
    assertCounts(plant.cli().json("builds show", build.path("rid").asText(), "--wait"), 0, 0, 199);
  }

  @Test
  void halfTheRowsAFewRowsOrAStatedShareMayGo() {
    load(false);
    plant.sql("DELETE FROM stock WHERE id > 100");
    assertCounts(plant.execute("stock"), 0, 0, 100);
    plant.sql("DELETE FROM stock WHERE id > 99");
    plant.execute("stock");
    plant.sql("TRUNCATE stock");
    assertCounts(plant.execute("stock"), 0, 0, 99);

    plant.sql(FILL.formatted(200));
    plant.load("stock", "SELECT * FROM stock", "maxRemovedPercent", 90);
    plant.sql("DELETE FROM stock WHERE id > 20");
    assertCounts(plant.execute("stock"), 0, 0, 180);
    plant.sql("TRUNCATE stock");
    assertThat(plant.failure("stock").path("code").asText()).isEqualTo("LIMIT_EXCEEDED");
    assertCounts(plant.execute("stock", "--force"), 0, 0, 20);
  }

  @Test
  void rowsThatAPolicyHidesGoOnlyByForce() throws Exception {
    load(false);
    plant.sql(
        """
        CREATE VIEW owners_stock AS TABLE stock;
        CREATE VIEW own_stock WITH (security_invoker) AS TABLE stock;
        ALTER TABLE stock ENABLE ROW LEVEL SECURITY;
        """);
    assertThat(assertHeld().path("message").asText()).contains("row-level security", "stock");
    age("15 minutes");
    assertHeld();
    assertThat(plant.cli().attempt("connectivity test erp").out())
        .contains("row-level security", "in stock");

    JsonNode forced = plant.execute("stock", "--force");
    assertCounts(forced, 0, 0, 200);
    assertThat(forced.at("/warnings/0/code").asText()).isEqualTo("ROW_LEVEL_SECURITY");
    assertThat(plant.load("all", "SELECT * FROM owners_stock").path("warnings")).isEmpty();
    assertThat(plant.load("own", "SELECT * FROM own_stock").path("warnings")).hasSize(1);
  }

  @Test
  void anAccountThatMayNotSeeItsLocksIsToldWhatToAskFor() {
    plant.sql("REVOKE EXECUTE ON FUNCTION pg_lock_status() FROM PUBLIC");
    plant.define("stock", "SELECT * FROM stock");
    assertThat(plant.failure("stock").path("hint").asText()).contains("EXECUTE on pg_lock_status");
  }

  private void load(boolean append) {
    if (append) {
      plant.load(
          "stock",
          "SELECT * FROM stock WHERE id > ?",
          "importMode",
          "APPEND",
          "primaryKey",
          List.of("id"),
          "incremental",
          Map.of("column", "id", "initialValue", 0));
    } else {
      plant.load("stock", "SELECT * FROM stock");
    }
  }

  private JsonNode assertHeld() {
    JsonNode error = plant.failure("stock");
    assertThat(error.path("code").asText()).isEqualTo("REMOVAL_HELD");
    assertThat(rows()).isEqualTo(200);
    return error;
  }

  private long rows() {
    return plant.cli().json("datasets show stock").path("rows").asLong();
  }

  /** Sets the import's hold back, and returns how many it has. */
  private int age(String interval) throws Exception {
    return setHeldAt("held_at - interval '" + interval + "'");
  }

  private int setHeldAt(String time) throws Exception {
    String rid = plant.cli().json("connectivity show stock").path("rid").asText();
    try (Connection store = DriverManager.getConnection(plant.platform().storeUrl());
        Statement statement = store.createStatement()) {
      return statement.executeUpdate(
          "UPDATE removal_hold SET held_at = %s WHERE rid = '%s'".formatted(time, rid));
    }
  }
}
