package dev.culvert.datasets.sql;

import static dev.culvert.datasets.sql.Confined.failure;
import static dev.culvert.datasets.sql.Confined.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.rows.RowJson;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.sql.protocol.Bounds;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.datasets.sql.protocol.SqlTableName;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfinementTest {
  private static final String ENDLESS =
      "SELECT count(*) AS n FROM range(1000000000000) WHERE hash(range) = 1";
  private static final Path FOLDER = Scratch.folder("inputs");
  private static Path file;
  private static Query.Input own;

  @BeforeAll
  static void writeInput() throws Exception {
    file = FOLDER.resolve("own.parquet");
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
      duckDb.createStatement().execute("COPY (SELECT 7 AS n) TO " + Sql.literal(file));
    }
    own = reading(file, List.of(file.toString()));
  }

  private static Query.Input reading(Path path, List<String> allowed) {
    Table table =
        new Table(
            List.of(new Column("n", ColumnType.INTEGER)),
            "FROM " + Sql.readParquet(List.of(path)),
            allowed,
            1,
            100,
            4);
    return new Query.Input(SqlTableName.of("t"), table);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "FROM read_parquet('$')",
        "FROM '$'",
        "FROM \"$\"",
        "FROM read_blob('$')",
        "FROM glob('$')",
        "FROM parquet_metadata('$')",
        "FROM t WHERE n IN (FROM '$')",
        "FROM t JOIN LATERAL (FROM read_text('$')) ON true",
        "FROM t ORDER BY (FROM '$')",
        "FROM range((FROM '$'))",
        "PIVOT '$' ON n IN (7)",
        "VALUES ((FROM '$'))",
        "FROM t UNION ALL FROM '$'",
        "WITH unused AS (FROM '$') FROM t",
        "WITH \"$\" AS (FROM \"$\") FROM \"$\"",
        "WITH x AS (FROM \"$\"), \"$\" AS (FROM t) FROM x",
        "WITH RECURSIVE \"$\" AS (FROM \"$\" UNION FROM t) FROM \"$\"",
        "FROM (WITH \"$\" AS (FROM t) FROM t), \"$\"",
        "FROM query('FROM t')",
        "FROM query_table('t')",
        "FROM histogram(t, n)",
        "FROM duckdb_settings()",
        "FROM duckdb_views",
        "FROM information_schema.tables",
        "FROM memory.main.t",
        "FROM pg_settings",
        "FROM other",
        "FROM \"the result\"",
        "SELECT current_setting('allowed_paths')",
        "SELECT 'allowed_paths'.current_setting()",
        "SELECT getvariable('x')",
        "SELECT pg_get_viewdef(1)",
        "SELECT json_serialize_plan('FROM t')",
        "SELECT current_query()",
        "DESCRIBE t",
        "SHOW ALL TABLES",
        "SELECT filename FROM t",
        "SELECT ?",
        "",
        "-- nothing",
        "FROM t; FROM t",
        "FROM t\0; FROM t",
        "COPY t TO '$'",
        "FROM t; COPY t TO '$'",
        "INSTALL json",
        "LOAD json",
        "SET threads = 1",
        "ATTACH '$.db'",
        "DROP TABLE t",
        "PRAGMA version"
      })
  void seesNothingButItsInputs(String sql) {
    assertThat(failure(() -> rows(sql.replace("$", file.toString()), own)).code())
        .isEqualTo(ErrorCode.INVALID_DEFINITION);
    assertThat(rows("FROM t", own)).containsExactly("{\"n\":7}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select N as n from T; -- done",
        "\uFEFF/* a; b */ FROM t\r\n;",
        "WITH x AS (FROM t), y AS (FROM x) FROM Y",
        "WITH t AS (FROM t) FROM t",
        "WITH RECURSIVE r AS (SELECT 1 AS n UNION SELECT n + 1 FROM r WHERE n < 7) SELECT max(n) AS n FROM r",
        "SELECT n FROM t, range(1), unnest([1]), json_each('[1]')",
        "SELECT nullif(n, 0) AS n FROM t WHERE n < 1e999",
        "SELECT list_sum([n])::INT AS n FROM t",
        "VALUES (7) UNION BY NAME FROM t LIMIT 0"
      })
  void takesAnySelectOfThem(String sql) {
    assertThat(rows(sql, own))
        .isEqualTo(sql.endsWith("LIMIT 0") ? List.of() : List.of("{\"n\":7}"));
  }

  @Test
  void duckDbItselfOpensNoFileThatTheQueryWasNotGiven() {
    assertThat(rows("FROM t", own)).hasSize(1);
    assertThat(failure(() -> rows("FROM t", reading(file, List.of()))).message())
        .contains("disabled by configuration");
  }

  @Test
  void nothingOfOneQueryIsThereForTheNext() {
    assertThat(rows("FROM t", own)).hasSize(1);
    assertThat(failure(() -> rows("FROM t")).message()).contains("not one of its inputs");
    assertThat(rows("FROM t", Confined.input("t", "other:string"))).isEmpty();
  }

  @Test
  void theProcessHasAnEmptyEnvironmentAndIsKeptWarm() throws IOException {
    Path scratch = Scratch.folder("warm");
    try (SqlProcesses processes = new SqlProcesses(scratch, Limits.DEFAULTS)) {
      rows(processes, "SELECT 1");
      ProcessHandle first = childIn(scratch).orElseThrow();
      failure(() -> rows(processes, "SELECT error('no')"));
      rows(processes, "SELECT 2");
      assertThat(childIn(scratch)).contains(first);
      assertThat(Files.readString(Path.of("/proc/" + first.pid() + "/environ")).split("\0"))
          .containsExactlyInAnyOrder("TZ=UTC", "LC_ALL=C.UTF-8", "MALLOC_ARENA_MAX=4");

      first.destroyForcibly();
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> rows(processes, "SELECT 3").size() == 1);
    }
    assertThat(childIn(scratch)).isEmpty();
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void aStoppedQueryHarmsNoOther() {
    Failure reason = new Failure(ErrorCode.CANCELLED, "stopped", "");
    try (SqlSession runaway = Confined.PROCESSES.open();
        SqlSession other = Confined.PROCESSES.open()) {
      RowSource endless =
          runaway
              .run(new Query(ENDLESS, List.of(), null), Bounds.ofRequest(Limits.DEFAULTS))
              .rows();
      RowSource many =
          other
              .run(
                  new Query("FROM range(90000)", List.of(), null),
                  Bounds.ofRequest(Limits.DEFAULTS))
              .rows();
      runaway.stop(reason);
      assertThat(failure(() -> RowJson.firstRows(endless, 1))).isEqualTo(reason);
      assertThat(RowJson.firstRows(many, Integer.MAX_VALUE)).hasSize(90_000);
    }
  }

  @Test
  void aRequestEndsAtItsTimeLimit() {
    try (SqlProcesses processes =
        new SqlProcesses(Scratch.folder("late"), new Limits(Map.of(Limit.SQL_SECONDS, 1L)))) {
      assertThat(failure(() -> rows(processes, ENDLESS)).message()).contains("sql-seconds");
    }
  }

  @Test
  void limitsNameTheirSettingAndWhatCanSpillDoes() {
    Limits small =
        new Limits(
            Map.of(
                Limit.TRANSFORM_MEMORY_BYTES,
                64L << 20,
                Limit.TRANSFORM_ROWS,
                3L,
                Limit.TRANSFORM_READ_BYTES,
                99L));
    try (SqlProcesses processes = new SqlProcesses(Scratch.folder("small"), small)) {
      assertThat(rows(processes, Bounds.ofBuild(small), "FROM range(3)")).hasSize(3);
      assertThat(
              failure(() -> rows(processes, Bounds.ofBuild(small), "FROM range(1000000000000)"))
                  .message())
          .contains("transform-rows");
      assertThat(failure(() -> rows(processes, "FROM t", own)).message())
          .contains("transform-read-bytes");
      assertThat(
              rows(
                  processes,
                  "SELECT count(*) AS n FROM (SELECT DISTINCT range, -range, range * 2 FROM range(4000000))"))
          .containsExactly("{\"n\":4000000}");
      assertThat(
              failure(() -> rows(processes, "SELECT list(range) FROM range(1000000000)")).message())
          .contains("transform-memory-bytes");
      assertThat(
              failure(
                      () ->
                          rows(
                              processes,
                              "SELECT length(repeat('x', 1500000000 + range)) FROM range(2)"))
                  .message())
          .contains("transform-memory-bytes");
    }
  }

  @Test
  void aRowThatIsTooLargeNeverLeavesTheProcess() {
    Limits limits =
        new Limits(Map.of(Limit.TRANSFORM_MEMORY_BYTES, 1000L, Limit.SQL_REPLY_BYTES, 100L));
    String sql = "SELECT repeat('x', 60) AS a, repeat('y', %s)::BLOB AS b FROM range(3)";
    Map.of(
            "transform-memory-bytes",
            Bounds.ofBuild(limits),
            "sql-reply-bytes",
            Bounds.ofRequest(limits))
        .forEach(
            (setting, bounds) -> {
              assertThat(rows(Confined.PROCESSES, bounds, sql.formatted(40))).hasSize(3);
              assertThat(
                      failure(() -> rows(Confined.PROCESSES, bounds, sql.formatted(41))).message())
                  .contains(setting);
            });
  }

  private static Optional<ProcessHandle> childIn(Path scratch) {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains(scratch.toString()))
        .findFirst();
  }
}
