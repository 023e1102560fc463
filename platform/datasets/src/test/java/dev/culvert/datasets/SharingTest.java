package dev.culvert.datasets;

import static dev.culvert.datasets.TestPlatform.copy;
import static dev.culvert.datasets.TestPlatform.filesIn;
import static dev.culvert.datasets.TestPlatform.folder;
import static dev.culvert.datasets.TestPlatform.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.culvert.datasets.TestPlatform.Node;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A storage has one platform, all of whose processes see the same files. */
class SharingTest {
  private final TestPlatform platform = new TestPlatform();
  private final String rid = platform.dataset();

  @AfterEach
  void stop() {
    platform.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anotherPlatformAndACopyOfThisOneAreRefused(boolean inS3) throws IOException {
    String location = inS3 ? S3Server.shared().newBucket() : folder();
    Node node = platform.start(location);
    try (TestPlatform other = new TestPlatform();
        TestPlatform twin = platform.restoredCopy()) {
      node.storages.renewClaims();
      node.write(rid, versions(0, 1, 0));
      assertThatThrownBy(() -> other.start(location))
          .hasMessageContaining("belongs to another Culvert platform");
      assertThatThrownBy(() -> twin.start(location))
          .hasMessageContaining("used by another copy of this platform");

      Files.delete(TestS3.path(location).resolve(TestPlatform.STAMP));
      twin.start(location).write(rid, versions(5, 6, 0));
      List<String> files = filesIn(location);
      assertThatThrownBy(() -> node.write(rid, versions(0, 1, 1))).hasMessageContaining("another");
      assertThat(node.datasets.maintain(Duration.ZERO).failures()).hasSize(1);
      assertThat(filesIn(location)).isEqualTo(files);
    }
  }

  @Test
  void anotherPlaceIsRefusedWhileOthersRunAndTakenWhenThereIsNothingToLose() {
    String first = folder();
    String second = folder();
    try (Node running = platform.start(first)) {
      Failure failure =
          assertThrows(CulvertException.class, () -> platform.start(second)).failure();
      assertThat(failure.hint()).contains("--storage " + first);
    }
    platform.start(second).write(rid, versions(0, 1, 0));
    assertThat(filesIn(second)).isNotEmpty();
  }

  @Test
  void aClockThatIsSetBackKeepsNoProcessOut() throws IOException {
    String location = folder();
    Node running = platform.start(location);
    Path stamp = Path.of(location, TestPlatform.STAMP);
    String earlier = Files.readString(stamp);
    platform.database.execute(
        handle ->
            handle.execute(
                """
                UPDATE storage_claim
                SET issued_at = issued_at + interval '1 year', written_at = written_at + interval '1 year'
                """));
    running.storages.renewClaims();
    platform.start(location).write(rid, versions(0, 1, 0));

    Files.writeString(stamp, earlier);
    assertThatThrownBy(() -> platform.start(location)).hasMessageContaining("is not the one");
  }

  @Test
  void aKillWhileTheTokenIsRenewedLeavesNothingInTheWay() throws IOException {
    String location = folder();
    platform.start(location).close();
    // One kill after the stamp was replaced, and one before.
    platform.database.execute(
        handle ->
            handle.execute(
                """
                UPDATE storage_claim SET written_at = NULL;
                INSERT INTO storage_claim SELECT gen_random_uuid(), location FROM storage_claim
                """));
    Path draft = Files.writeString(Path.of(location, TestPlatform.STAMP + ".draft-1"), "{");
    Files.setLastModifiedTime(draft, FileTime.fromMillis(1));

    Node node = platform.start(location);
    node.storages.renewClaims();
    assertThat(filesIn(location)).isEmpty();
    assertThat(node.read(node.write(rid, versions(0, 1, 0)))).containsExactly("0|0");
  }

  @Test
  void aWriteCannotBeginWhereTheSweepWouldNotSeeIt() {
    Node node = platform.start(folder());
    assertThatThrownBy(
            () -> platform.database.useTransaction(handle -> node.write(rid, versions(0, 1, 0))))
        .hasMessageContaining("inside a transaction");
  }

  @Test
  void aDirectoryThatIsOnlyACopyAtTheSamePathIsRefused() throws IOException {
    String location = folder();
    Node running = platform.start(location);
    Path stamp = Path.of(location, TestPlatform.STAMP);
    String copied = Files.readString(stamp);
    running.storages.renewClaims();

    Files.writeString(stamp, copied);
    assertThatThrownBy(() -> platform.start(location)).hasMessageContaining("is not the one");

    Files.delete(stamp);
    assertThatThrownBy(() -> running.write(rid, versions(0, 1, 0))).hasMessageContaining("lacks");
    assertThat(filesIn(location)).isEmpty();

    Files.writeString(stamp, "{\"format\": 2}");
    assertThatThrownBy(() -> platform.start(location)).hasMessageContaining("newer version");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theSweepSparesWritesUnderWayAndWhatIsNotCulverts(boolean inS3) throws IOException {
    String location = inS3 ? S3Server.shared().newBucket() + "/p" : folder();
    Node worker = platform.start(location);
    Node server = platform.start(location);
    worker.write(rid, versions(0, 1, 0));
    Path foreign = Scratch.folder("foreign");
    Path table = foreign.resolve(DatasetFolder.folder(rid));
    Files.createDirectories(table.resolve("data"));
    for (String name : List.of("notes", "data/00000001.parquet", "../other", "../../other")) {
      Files.writeString(table.resolve(name), "someone else's");
    }
    copy(foreign, location);

    try (StagedWrite slow = worker.stage(rid, versions(0, 1, 1))) {
      assertThat(server.datasets.maintain(Duration.ofHours(1)))
          .isEqualTo(new SweepResult(0, List.of()));
      platform.commit(slow);
    }
    List<String> files = filesIn(location);
    try (StagedWrite paused = worker.stage(rid, versions(0, 1, 2))) {
      assertThat(server.datasets.maintain(Duration.ZERO).filesDeleted()).isPositive();
      assertThat(filesIn(location)).isEqualTo(files);
      assertThatThrownBy(() -> platform.commit(paused)).hasMessageContaining("swept");
    }
    assertThat(server.read(rid)).containsExactly("0|1");

    platform.database.execute(h -> h.execute("DELETE FROM resource_link; DELETE FROM resource"));
    server.datasets.maintain();
    assertThat(filesIn(location)).hasSize(4);
  }

  @Test
  void aSweepThatMeetsACommitHalfWayLeavesItsFiles() {
    Node node = platform.start(folder());
    try (StagedWrite staged = node.stage(rid, versions(0, 1, 0))) {
      platform.database.useTransaction(
          handle -> {
            staged.commit(handle, "chain", null);
            SweepResult swept =
                CompletableFuture.supplyAsync(() -> node.datasets.maintain(Duration.ZERO)).join();
            assertThat(swept).isEqualTo(new SweepResult(0, List.of()));
          });
    }
    assertThat(node.read(rid)).containsExactly("0|0");
  }
}
