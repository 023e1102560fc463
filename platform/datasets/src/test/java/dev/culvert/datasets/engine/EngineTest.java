package dev.culvert.datasets.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineTest {
  @TempDir Path folder;

  @Test
  void aCheckpointStopsAStatementThatWouldRunForHours() {
    RuntimeException stop = new IllegalStateException("cancelled");
    Runnable check =
        () -> {
          throw stop;
        };
    try (Engine engine = new Engine(new SpillSpace(folder), check)) {
      assertThatThrownBy(() -> engine.execute("SELECT max(hash(range)) FROM range(1e15::BIGINT)"))
          .isSameAs(stop);
    }
  }

  @Test
  void theNextUserOfAnInstanceFindsItEmpty() {
    SpillSpace scratch = new SpillSpace(folder);
    Path file;
    try (Engine engine = new Engine(scratch, () -> {})) {
      file = engine.scratchFile("rows.parquet");
      engine.createTable("secret", "SELECT 1");
      engine.execute("COPY secret TO " + Sql.literal(file));
    }
    try (Engine engine = new Engine(scratch, () -> {})) {
      assertThat(engine.scratchFile("rows.parquet")).isEqualTo(file).doesNotExist();
      assertThat(engine.number("SELECT count(*) FROM duckdb_tables()")).isZero();
    }
  }

  @Test
  void whatDoesNotFitInMemorySpillsAndIsDeleted() {
    try (Engine engine = new Engine(new SpillSpace(folder), () -> {})) {
      engine.createTable("large", "SELECT repeat('x', 1000) || range AS v FROM range(400000)");
      assertThat(engine.scratchFile("spill")).isNotEmptyDirectory();
      assertThat(engine.number("SELECT count(v) FROM large")).isEqualTo(400_000);
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void noExtensionIsFetchedAndNoLibraryIsLeftOnDisk() throws IOException {
    try (Engine engine = new Engine(new SpillSpace(folder), () -> {})) {
      assertThat(
              engine.query(
                  "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'",
                  row -> row.getString(1)))
          .containsExactly("false", "false");
    }
    assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
        .filteredOn(line -> line.contains("libduckdb") || line.contains("jnilib"))
        .hasSizeGreaterThan(1)
        .allMatch(line -> line.endsWith("(deleted)"));
  }

  @Test
  void onlyWhatDeadProcessesSpilledIsSwept() throws IOException {
    SpillSpace scratch = new SpillSpace(folder);
    Path live = scratch.newDirectory();
    Path earlierProcessOfSameId = scratch.newDirectory();
    Files.setLastModifiedTime(earlierProcessOfSameId, FileTime.fromMillis(0));
    Path dead = Files.createDirectories(folder.resolve("work-99999999-1/spill"));
    Path foreign = Files.createDirectory(folder.resolve("other"));

    scratch.sweep();

    assertThat(live).exists();
    assertThat(foreign).exists();
    assertThat(earlierProcessOfSameId).doesNotExist();
    assertThat(dead).doesNotExist();
  }
}
