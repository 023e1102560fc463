package dev.culvert.packaging.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * A source table with two writers, and its APPEND import. Time stands still between waits, so most
 * rows tie. Without a key, rows are drawn from so few values that many are identical.
 */
final class ChangingTable implements AutoCloseable {
  private static final Duration LOOKBACK = Duration.ofHours(2);

  enum Step {
    INSERT,
    UPDATE,
    INSERT_WITHOUT_TIME,
    INSERT_IN_THE_FUTURE,
    INSERT_UNCOMMITTED,
    COMMIT,
    WAIT,
    BUILD,
    FAILED_BUILD,
    DELETE_AND_RECONCILE
  }

  private final Plant plant;
  private final boolean keyed;
  private final Connection prompt;
  private final Connection slow;
  private final Random random = new Random(7);
  private final List<Integer> committedIds = new ArrayList<>();
  private LocalDateTime now = LocalDateTime.parse("2024-03-10T00:30");
  private LocalDateTime slowSince;
  private int lastId;
  private int builds;

  ChangingTable(Plant plant, boolean keyed) throws SQLException {
    this.plant = plant;
    this.keyed = keyed;
    String time = plant.server() instanceof PostgresServer ? "timestamp" : "datetime";
    plant.sql(
        """
        CREATE TABLE move (id integer %s, qty bigint, at %2$s);
        CREATE TABLE poison (id integer, qty bigint, at %2$s);
        """
            .formatted(keyed ? "PRIMARY KEY" : "", time));
    prompt = connect();
    slow = connect();
    slow.setAutoCommit(false);
    plant.define(
        "moves",
        "SELECT * FROM move WHERE at > ? OR at IS NULL UNION ALL SELECT * FROM poison",
        "importMode",
        "APPEND",
        "primaryKey",
        keyed ? List.of("id") : List.of(),
        "columnTypes",
        Map.of("qty", "integer"),
        "incremental",
        Map.of("column", "at", "initialValue", "2020-01-01", "insertOnly", !keyed));
  }

  void take(Step step) throws SQLException {
    switch (step) {
      case INSERT -> committedIds.add(insert(prompt, literal(now)));
      case UPDATE -> update();
      case INSERT_WITHOUT_TIME -> committedIds.add(insert(prompt, "NULL"));
      case INSERT_IN_THE_FUTURE -> committedIds.add(insert(prompt, literal(now.plusYears(180))));
      case INSERT_UNCOMMITTED -> {
        slowSince = slowSince == null ? now : slowSince;
        insert(slow, literal(now));
      }
      case COMMIT -> commit();
      case WAIT -> letTimePass();
      case BUILD -> build();
      case FAILED_BUILD -> failedBuild();
      case DELETE_AND_RECONCILE -> deleteAndReconcile();
    }
  }

  private int insert(Connection writer, String time) throws SQLException {
    int id = keyed ? ++lastId : 1;
    execute(writer, "INSERT INTO move VALUES (%s, %s, %s)".formatted(id, random.nextInt(2), time));
    return id;
  }

  private void update() throws SQLException {
    if (keyed && !committedIds.isEmpty()) {
      int id = committedIds.get(random.nextInt(committedIds.size()));
      execute(prompt, "UPDATE move SET qty = qty + 1, at = " + literal(now) + " WHERE id = " + id);
    }
  }

  private void commit() throws SQLException {
    slow.commit();
    slowSince = null;
  }

  /** The promise holds for a transaction that is open for less than the lookback. */
  private void letTimePass() throws SQLException {
    LocalDateTime later = now.plusMinutes(1 + random.nextInt(70));
    if (slowSince != null && !later.isBefore(slowSince.plus(LOOKBACK))) {
      commit();
    }
    now = later;
  }

  private void build(Object... flags) throws SQLException {
    assertThat(plant.execute("moves", flags).path("incremental").asBoolean())
        .isEqualTo(builds++ > 0 && flags.length == 0);
    List<String> source = new ArrayList<>();
    try (Statement statement = prompt.createStatement();
        ResultSet row = statement.executeQuery("SELECT id, qty, CAST(at AS char(19)) FROM move")) {
      while (row.next()) {
        source.add(row.getInt(1) + " " + row.getInt(2) + " " + row.getString(3));
      }
    }
    assertThat(plant.rows("moves"))
        .map(
            row ->
                row.get("id")
                    + " "
                    + row.get("qty")
                    + " "
                    + row.get("at").asText().replace('T', ' '))
        .containsExactlyInAnyOrderElementsOf(source);
  }

  /** It fails on its last row, after one that would have moved the watermark far ahead. */
  private void failedBuild() throws SQLException {
    execute(
        prompt,
        "INSERT INTO poison VALUES (-1, 0, %1$s), (-2, 9000000000, %1$s)"
            .formatted(literal(now.plusDays(9))));
    assertThat(plant.failure("moves").path("code").asText()).isEqualTo("VALUE_NOT_REPRESENTABLE");
    execute(prompt, "DELETE FROM poison");
  }

  private void deleteAndReconcile() throws SQLException {
    commit();
    execute(prompt, "DELETE FROM move WHERE qty = 0");
    committedIds.clear();
    build("--reconcile");
  }

  private Connection connect() throws SQLException {
    DatabaseServer server = plant.server();
    return DriverManager.getConnection(
        server.url("127.0.0.1", server.port(), plant.database()),
        DatabaseServer.USER,
        DatabaseServer.PASSWORD);
  }

  private static String literal(LocalDateTime time) {
    return "'" + time.toString().replace('T', ' ') + "'";
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    slow.close();
    prompt.close();
  }
}
