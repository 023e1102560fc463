package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.row;
import static dev.culvert.datasets.TestDataset.rows;
import static dev.culvert.datasets.TestPlatform.filesIn;
import static dev.culvert.datasets.TestPlatform.folder;
import static dev.culvert.datasets.TestPlatform.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.culvert.datasets.TestPlatform.Node;
import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.storage.S3Access;
import dev.culvert.datasets.storage.Volume;
import dev.culvert.datasets.storage.Volumes;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.S3Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What crosses the link to S3, and what happens when that link or S3 fails. */
class S3LinkTest {
  private static final int MEGABYTE = 1 << 20;

  private final TestPlatform platform = new TestPlatform();
  private final FaultProxy link = new FaultProxy(S3Server.shared().port());
  private final String location = S3Server.shared().newBucket() + "/p";
  private final String rid = platform.dataset();

  @AfterEach
  void stop() {
    platform.close();
    link.close();
  }

  @Test
  void aMissingBucketAndWrongCredentialsAreRefusedAtTheStart() {
    assertThatThrownBy(() -> platform.start("s3://no-such-bucket/p"))
        .hasMessageContaining("the bucket no-such-bucket does not exist");

    S3Access wrong = new S3Access(Duration.ofMinutes(1), TestS3.account(link.port(), "mistyped"));
    Failure failure =
        assertThrows(CulvertException.class, () -> platform.start(location, wrong, 0)).failure();
    assertThat(failure.message()).contains("does not accept the credentials");
    assertThat(failure.hint()).contains("AWS_SECRET_ACCESS_KEY");
    assertThat(failure.toString()).doesNotContain("mistyped");
  }

  @Test
  void aTransferThatIsCutCommitsNothingAndItsPartsAreSwept() {
    Node node = start(0);
    node.write(rid, noise(0, 1));
    List<String> files = filesIn(location);
    Volume volume = node.storages.claimed(Place.parse(location));

    link.cutAfter(MEGABYTE);
    assertPasses(() -> node.write(rid, noise(1, 20)));
    link.heal();
    assertThat(platform.kept(rid)).hasSize(1);
    assertThat(node.datasets.storageErrors()).isPositive();
    assertThat(volume.list(DatasetFolder.folder(rid))).anyMatch(it -> it.uploadId() != null);
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () -> {
              node.datasets.maintain();
              assertThat(volume.list(DatasetFolder.folder(rid)))
                  .map(Volume.Stored::key)
                  .hasSameElementsAs(files)
                  .hasSameSizeAs(files);
            });

    node.write(rid, noise(1, 20));
    link.cutAfter(MEGABYTE);
    assertPasses(() -> node.read(rid));
    link.heal();
    RowCursor written = new RowCursor(noise(0, 20));
    try (RowStream all = node.datasets.rows(node.datasets.latest(rid).orElseThrow())) {
      for (RowCursor read = new RowCursor(all); read.next() && written.next(); ) {
        assertThat(Arrays.deepEquals(read.values().toArray(), written.values().toArray())).isTrue();
      }
    }
    assertThat(written.next()).isFalse();
  }

  @Test
  void aSilentOrAbsentS3EndsTheCall() {
    Node node = start(0);
    node.write(rid, versions(0, 1, 0));
    S3Access hasty =
        new S3Access(Duration.ofMillis(200), TestS3.account(link.port(), S3Server.SECRET_KEY));
    Volume volume = new Volumes(hasty, node.scratch, 0).at(Place.parse(location));

    link.stall();
    assertPasses(() -> volume.read(TestPlatform.STAMP));
    // More than the sockets hold, so that it is the sending that is stuck.
    assertPasses(() -> volume.write("large", "x".repeat(16 * MEGABYTE)));
    link.heal();

    link.refuse();
    link.cut();
    assertPasses(() -> node.write(rid, versions(0, 1, 1)));
    assertPasses(() -> node.read(rid));
    link.heal();
    assertThat(node.read(node.write(rid, versions(0, 1, 2)))).containsExactly("0|2");
  }

  @Test
  void aWriteThatWaitsForS3CanBeCancelled() {
    Node node = start(0);
    // Several files are sent at once, which takes more connections than there are.
    int connections = link.connections();
    Runnable cancelOnceSending =
        () -> {
          link.stall();
          if (link.connections() > connections + 1) {
            throw new IllegalStateException("cancelled");
          }
        };
    Write write = Write.of(TestPlatform.BY_KEY).stoppedBy(cancelOnceSending);

    assertThatThrownBy(() -> node.datasets.stage(rid, write, versions(0, 1, 0)))
        .hasMessage("cancelled");
    assertThat(filesIn(node.scratch)).isEmpty();
  }

  @Test
  void aProcessFetchesOnlyWhatItNeedsAndKeepsNoMoreThanItsBound() {
    Node writer = start(0);
    for (int file = 0; file < 4; file++) {
      writer.write(rid, noise(2 * file, 2 * file + 2));
    }
    Node cold = start(5 * MEGABYTE);

    assertThat(carried(() -> cold.write(rid, rowOf(100)))).isLessThan(MEGABYTE / 4);
    // The file that holds the key comes down once, and each replaced row goes up as a change.
    assertThat(carried(() -> cold.write(rid, rowOf(3))) / MEGABYTE).isEqualTo(2 + 1);
    assertThat(carried(() -> cold.write(rid, rowOf(2))) / MEGABYTE).isEqualTo(1);

    long most = 0;
    try (RowStream all = cold.datasets.rows(cold.datasets.latest(rid).orElseThrow())) {
      for (RowCursor cursor = new RowCursor(all); cursor.next(); ) {
        most = Math.max(most, bytesIn(cold.scratch));
      }
    }
    assertThat(most).isBetween(2L * MEGABYTE, 5L * MEGABYTE);
  }

  private Node start(long cacheBytes) {
    S3Access.Account account = TestS3.account(link.port(), S3Server.SECRET_KEY);
    return platform.start(location, new S3Access(Duration.ofMinutes(1), account), cacheBytes);
  }

  private long carried(Runnable work) {
    long before = link.carried();
    work.run();
    return link.carried() - before;
  }

  private void assertPasses(Executable call) {
    CulvertException failure = assertThrows(CulvertException.class, call);
    assertThat(failure.isRetryable()).as("%s", failure).isTrue();
    assertThat(failure).hasMessageContaining(location).hasMessageContaining("S3");
  }

  private static long bytesIn(Path folder) {
    return filesIn(folder).stream().mapToLong(it -> folder.resolve(it).toFile().length()).sum();
  }

  private static RowSource rowOf(int id) {
    return rows(columns("id:integer", "v:binary"), row(id, new byte[1]));
  }

  /** Each row holds a megabyte that does not compress. */
  private static RowSource noise(int from, int to) {
    return rows(
        columns("id:integer", "v:binary"),
        IntStream.range(from, to),
        id -> {
          byte[] bytes = new byte[MEGABYTE];
          new Random(id).nextBytes(bytes);
          return row(id, bytes);
        });
  }
}
