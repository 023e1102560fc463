package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.DATABASE;
import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.lines;
import static dev.culvert.datasets.TestDataset.row;
import static dev.culvert.datasets.TestDataset.rows;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Commits, followers, expiry and sweeping. */
class HistoryTest {
  private static final Write ALL = Write.of(new WriteMode.ReplaceAll(List.of("id")));

  private final TestDataset dataset = newDataset();

  TestDataset newDataset() {
    return new TestDataset();
  }

  @Test
  void ofTwoWritesFromOneTransactionOnlyTheFirstCommits() {
    write(1);
    try (StagedWrite slow = dataset.datasets.stage(dataset.rid, ALL, ids(2))) {
      write(3);
      assertThatThrownBy(() -> TestDataset.commit(slow)).hasMessageContaining("was written");
    }
    assertThat(dataset.read()).containsExactly("3");
  }

  @Test
  void theFilesOfACommitOfUnknownOutcomeAreLeftUntilTheyCannotBeNeeded() {
    write(1);
    List<Path> committed = dataset.files();
    try (StagedWrite staged = dataset.datasets.stage(dataset.rid, ALL, ids(2))) {
      DATABASE.inTransaction(true, handle -> staged.commit(handle, "chain", null));
    }
    List<Path> withOrphans = dataset.files();
    dataset.maintain();
    assertThat(dataset.files()).isEqualTo(withOrphans).hasSizeGreaterThan(committed.size());

    write(1);
    dataset.maintain();

    assertThat(dataset.files()).isEqualTo(committed);
    assertThat(dataset.read()).containsExactly("1");
  }

  @Test
  void aWriteWhoseFilesWereSweptCannotCommit() {
    try (StagedWrite staged = dataset.datasets.stage(dataset.rid, ALL, ids(1))) {
      dataset.pass(ofDays(2));
      dataset.maintain();
      assertThatThrownBy(() -> TestDataset.commit(staged)).hasMessageContaining("under way");
    }
    assertThat(dataset.datasets.latest(dataset.rid)).isEmpty();
  }

  @Test
  void transactionsLastSevenDaysAndTheLatestForEver() {
    write(1);
    write(2);
    dataset.pass(ofDays(6));
    write(3);
    dataset.maintain();
    assertThat(kept()).containsExactly(3L, 2L, 1L);

    dataset.pass(ofDays(100));
    dataset.maintain();

    assertThat(kept()).containsExactly(3L);
    assertThat(dataset.read()).containsExactly("3");
    assertThat(dataset.files()).filteredOn(f -> f.toString().endsWith(".json")).hasSize(1);
    assertThat(dataset.datasets.changes(1, dataset.latest())).isEmpty();
    assertThat(addedAfter(2)).containsExactly("3");
  }

  @Test
  void aTransactionOutlivesBeingTheLatestByAnHour() {
    Transaction old = write(1);
    dataset.pass(ofDays(10));
    write(2);
    dataset.maintain();
    assertThat(dataset.read(old)).containsExactly("1");

    dataset.pass(ofHours(2));
    dataset.maintain();
    assertThat(kept()).containsExactly(2L);
  }

  @Test
  void aConsumerThatLagsKeepsWhatItNeedsForThirtyDays() {
    Resource consumer = dataset.resource(ResourceKind.OBJECT_TYPE, "Thing");
    write(1);
    DATABASE.execute(handle -> Datasets.pin(handle, dataset.rid, consumer.rid(), 1));
    write(1, 2);
    write(1, 2, 3);
    dataset.pass(ofDays(29));
    dataset.maintain();
    assertThat(addedAfter(1)).containsExactly("2", "3");

    dataset.pass(ofDays(2));
    dataset.maintain();
    assertThat(dataset.datasets.changes(1, dataset.latest())).isEmpty();
  }

  @Test
  void expiredTransactionsThatChangedNothingCostAConsumerNothing() {
    write(1);
    write(1);
    write(1);
    dataset.pass(ofDays(40));
    dataset.maintain();
    write(1, 2);

    assertThat(addedAfter(1)).containsExactly("2");
  }

  @Test
  void aFollowerIsQueuedUntilItHasReadTheLastChange() {
    Resource follower = dataset.resource(ResourceKind.OBJECT_TYPE, "Thing");
    DATABASE.execute(
        h -> Lineage.setInputs(h, follower, Map.of(dataset.rid, Lineage.Relation.TRIGGERS)));
    write(1);
    assertThat(takeBuilds(follower)).isOne();
    write(1);
    assertThat(takeBuilds(follower)).isOne();

    DATABASE.execute(handle -> Datasets.pin(handle, dataset.rid, follower.rid(), 1));
    write(1);
    assertThat(takeBuilds(follower)).isZero();
    write(2);
    assertThat(takeBuilds(follower)).isOne();
  }

  @Test
  void aDeletedDatasetsFilesAreSwept() {
    write(1);
    DATABASE.useTransaction(
        h -> Resources.delete(h, dataset.scope, Resources.byRid(h, dataset.rid).orElseThrow()));
    dataset.maintain();
    assertThat(dataset.files()).isEmpty();
  }

  private Transaction write(int... ids) {
    return dataset.write(ALL, ids(ids));
  }

  private static RowSource ids(int... ids) {
    return rows(columns("id:integer"), IntStream.of(ids), id -> row(id));
  }

  private List<String> addedAfter(long sequence) {
    try (Changes changes = dataset.datasets.changes(sequence, dataset.latest()).orElseThrow()) {
      return lines(changes.added(List.of("id")));
    }
  }

  private Stream<Long> kept() {
    return DATABASE.query(h -> Datasets.transactions(h, dataset.rid, Long.MAX_VALUE, 100)).stream()
        .map(Transaction::sequence);
  }

  private static int takeBuilds(Resource target) {
    return DATABASE.query(h -> h.execute("DELETE FROM build WHERE target_rid = ?", target.rid()));
  }
}
