package dev.culvert.datasets;

import static dev.culvert.datasets.TestPlatform.copy;
import static dev.culvert.datasets.TestPlatform.filesIn;
import static dev.culvert.datasets.TestPlatform.folder;
import static dev.culvert.datasets.TestPlatform.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.datasets.TestPlatform.Node;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limits;
import dev.culvert.testing.Program;
import dev.culvert.testing.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** After a move, Culvert and other engines read every kept transaction at the new place alone. */
class MovingTest {
  private final TestPlatform platform = new TestPlatform();
  private final String rid = platform.dataset();
  private final String first = folder();
  private String tableId;

  @AfterEach
  void stop() {
    platform.close();
  }

  @Test
  void aDirectoryMovesToS3AndBackWithItsWholeHistory() throws IOException {
    List<List<String>> states;
    try (Node node = platform.start(first)) {
      states = history(node);
      tableId = tableId(node, platform.kept(rid).get(0));
    }
    String second = S3Server.shared().newBucket() + "/a/b";
    move(first, second);

    try (Node node = platform.start(second)) {
      // The oldest first, and on demand, so that later ones share the delete files made for it.
      assertHistory(node, states, second);
      assertThat(filesIn(second)).filteredOn(it -> it.endsWith("deletes.parquet")).hasSize(4);
      states.add(node.read(node.write(rid, versions(4, 7, 9))));
    }
    String third = folder();
    move(second, third);

    try (Node node = platform.start(third)) {
      states.add(node.read(node.write(rid, versions(99, 101, 9))));
      assertThat(node.datasets.maintain(Duration.ZERO).failures()).isEmpty();
      assertThat(platform.kept(rid)).noneMatch(Transaction::moved);
      assertHistory(node, states, third);

      Clock later = Clock.offset(Clock.systemUTC(), Duration.ofDays(8));
      new Datasets(platform.database, Limits.DEFAULTS, node.storages, node.scratch, later)
          .maintain();
      assertHistory(node, states.subList(states.size() - 1, states.size()), third);
      assertThat(filesIn(third)).filteredOn(it -> it.endsWith(".json")).hasSize(1);
    }
  }

  /**
   * Version 0.1.0 recorded a directory's path alone, also for the delete files of a move that it
   * had half done. The files here name earlier places, so any that is not written again gives wrong
   * rows.
   */
  @Test
  void pathsWithoutASchemeAreWrittenAgainAndNoLiveFileIsSwept() {
    List<List<String>> states;
    try (Node node = platform.start(first)) {
      states = history(node);
    }
    String second = folder();
    move(first, second);
    try (Node node = platform.start(second)) {
      tableId = tableId(node, platform.kept(rid).get(1));
    }
    String third = folder();
    move(second, third);

    try (Node node = platform.start(third)) {
      platform.database.execute(
          handle -> {
            handle.execute("UPDATE dataset_transaction SET written_for = ?", third);
            handle.execute(
                "UPDATE dataset_file SET rewrite_of = replace(rewrite_of, ?, ?)",
                "file://" + second,
                third);
          });
      states.add(node.read(node.write(rid, versions(4, 7, 9))));
      node.datasets.settleMoved();
      assertThat(platform.kept(rid)).noneMatch(Transaction::moved);
      assertThat(node.datasets.maintain(Duration.ZERO).failures()).isEmpty();
      assertHistory(node, states, third);
      assertThat(node.datasets.metadata(platform.kept(rid).get(4)))
          .contains("\"file://" + third)
          .doesNotContain("\"" + third);

      Clock later = Clock.offset(Clock.systemUTC(), Duration.ofDays(8));
      new Datasets(platform.database, Limits.DEFAULTS, node.storages, node.scratch, later)
          .maintain();
      assertHistory(node, states.subList(4, 5), third);
      assertThat(filesIn(third)).filteredOn(it -> it.endsWith(".json")).hasSize(1);
    }
  }

  @Test
  void aRestoredCopyAndItsOriginalLeaveEachOtherAlone() {
    Node original = platform.start(first);
    List<List<String>> states = history(original);
    String second = folder();
    copy(first, second);

    try (TestPlatform restored = platform.restoredCopy()) {
      List<String> later = original.read(original.write(rid, versions(0, 3, 7)));
      List<String> files = filesIn(first);
      Node node = restored.start(second);
      Transaction own = node.write(rid, versions(0, 3, 8));
      node.datasets.maintain(Duration.ZERO);

      assertThat(filesIn(first)).isEqualTo(files);
      assertThat(original.read(rid)).isEqualTo(later);
      Program.of("rm", "-r", first).run().succeeded();
      assertThat(IcebergReader.read(node.datasets, own)).contains("0|8").hasSize(100);
      assertThat(IcebergReader.read(node.datasets, restored.kept(rid).get(1)))
          .isEqualTo(states.get(1));
    }
  }

  @Test
  void aCopyThatLacksAFileIsRefusedUnlessTheAdminTakesItAsItIs() throws IOException {
    try (Node node = platform.start(first)) {
      history(node);
    }
    String second = folder();
    copy(first, second);
    String lost = filesIn(second).get(0);
    Files.delete(Path.of(second, lost));

    Failure failure = assertThrows(CulvertException.class, () -> platform.start(second)).failure();
    assertThat(failure.message()).contains("lacks " + second + "/" + lost);
    assertThat(failure.hint()).contains("--storage " + first);
    platform.start(first).close();

    // As a copy to a full disk leaves it.
    Files.writeString(Path.of(second, TestPlatform.STAMP), "");
    assertThatThrownBy(() -> platform.start(second)).hasMessageContaining("lacks");
    Files.writeString(Path.of(second, TestPlatform.STAMP), "\uFEFFaccept\r\n");
    assertThat(platform.start(second).read(rid)).hasSize(100);
  }

  @Test
  void aCopyThatBrokeOffInsideAFileIsRefused() throws IOException {
    try (Node node = platform.start(first)) {
      node.write(rid, versions(0, 100, 0));
    }
    String second = folder();
    copy(first, second);
    assertThat(filesIn(second)).isNotEmpty();
    for (String name : filesIn(second)) {
      Path file = Path.of(second, name);
      byte[] whole = Files.readAllBytes(file);
      Files.write(file, Arrays.copyOf(whole, whole.length - 1));
      assertThatThrownBy(() -> platform.start(second)).hasMessageContaining("the end of " + file);
      Files.write(file, whole);
    }
    assertThat(platform.start(second).read(rid)).hasSize(100);
  }

  @Test
  void aWriteThatSleptThroughAMoveCommitsNothing() {
    Node sleeper = platform.start(first);
    sleeper.write(rid, versions(0, 1, 0));
    try (StagedWrite late = sleeper.stage(rid, versions(0, 1, 1))) {
      // As when it is paused, and PostgreSQL ends its connection.
      sleeper.close();
      String second = folder();
      copy(first, second);
      Node node = platform.start(second);

      assertThatThrownBy(() -> platform.commit(late)).hasMessageContaining("moved");
      assertThat(node.read(rid)).containsExactly("0|0");
    }
  }

  /** Two delete files, and a transaction that changes nothing. */
  private List<List<String>> history(Node node) {
    return Stream.of(versions(0, 100, 0), versions(0, 5, 1), versions(0, 5, 1), versions(50, 55, 2))
        .map(rows -> node.read(node.write(rid, rows)))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private void assertHistory(Node node, List<List<String>> states, String location) {
    List<Transaction> kept = platform.kept(rid);
    assertThat(kept.stream().map(node::read)).isEqualTo(states);
    assertThat(kept.stream().map(at -> IcebergReader.read(node.datasets, at))).isEqualTo(states);
    assertThat(kept.stream().map(node.datasets::metadataLocation))
        .allMatch(it -> it.startsWith(Place.parse(location).uri() + "/"));
    assertThat(kept.stream().map(at -> tableId(node, at))).containsOnly(tableId);
  }

  private static String tableId(Node node, Transaction at) {
    return Json.read(node.datasets.metadata(at), JsonNode.class).path("table-uuid").asText();
  }

  private static void move(String from, String to) {
    copy(from, to);
    Program.of("rm", "-r", TestS3.path(from)).run().succeeded();
  }
}
