package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.counts;
import static dev.culvert.datasets.TestDataset.row;
import static dev.culvert.datasets.TestDataset.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.types.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.iceberg.FileScanTask;
import org.junit.jupiter.api.Test;

/** Sizes at which rows span batches, the matcher's window slides, and keys have indexes. */
class LargeTablesTest {
  private static final List<Column> COLUMNS = columns("id:string", "n:integer", "note:string");
  private static final List<String> KEY = List.of("id");

  TestDataset newDataset() {
    return new TestDataset();
  }

  @Property(tries = 4, seed = "7", shrinking = ShrinkingMode.OFF)
  void aSnapshotIsExactWhateverHappensToTheOrder(@ForAll Random random) {
    TestDataset dataset = newDataset();
    List<String> key = random.nextBoolean() ? KEY : List.of();
    List<List<Object>> rows = new ArrayList<>();
    IntStream.range(0, 90_000).forEach(i -> rows.add(version(i, 0)));
    dataset.write(new WriteMode.ReplaceAll(key), RowSource.of(COLUMNS, rows));
    for (int round = 1; round <= 3; round++) {
      Map<Object, List<Object>> before = Maps.uniqueIndex(rows, row -> row.get(0));
      disturb(rows, random, round);
      var difference = Maps.difference(before, Maps.uniqueIndex(rows, row -> row.get(0)));
      long changed = difference.entriesDiffering().size();
      long paired = key.isEmpty() ? 0 : changed;

      assertThat(counts(dataset.write(new WriteMode.ReplaceAll(key), RowSource.of(COLUMNS, rows))))
          .containsExactly(
              difference.entriesOnlyOnRight().size() + changed - paired,
              paired,
              difference.entriesOnlyOnLeft().size() + changed - paired);
    }
    assertThat(dataset.read().equals(rows.stream().map(TestDataset::line).sorted().toList()))
        .isTrue();
  }

  @Test
  void anUpsertDoesNotOpenTheFilesThatLackItsKeys() throws IOException {
    TestDataset dataset = newDataset();
    WriteMode upsert = new WriteMode.Upsert(KEY);
    Transaction first = dataset.write(upsert, versions(IntStream.range(0, 20_000), 0));
    dataset.write(upsert, versions(IntStream.range(20_000, 40_000), 0));
    for (FileScanTask task : IcebergReader.table(dataset, first).newScan().planFiles()) {
      Files.writeString(TestS3.path(task.file().location()), "unreadable");
    }

    assertThat(counts(dataset.write(upsert, versions(IntStream.of(20_001, 39_000, 40_000), 1))))
        .containsExactly(1L, 2L, 0L);
  }

  @Test
  void aMissingOrTornIndexIsMadeAgain() throws IOException {
    TestDataset dataset = newDataset();
    WriteMode upsert = new WriteMode.Upsert(KEY);
    dataset.write(new WriteMode.ReplaceAll(List.of()), versions(IntStream.range(0, 20_000), 0));
    assertThat(counts(dataset.write(upsert, versions(IntStream.range(19_000, 21_000), 1))))
        .containsExactly(1000L, 1000L, 0L);

    List<Path> indexes =
        dataset.files().stream().filter(f -> f.toString().endsWith(".keys")).toList();
    assertThat(indexes).hasSize(1);
    Files.write(indexes.get(0), new byte[100]);

    assertThat(counts(dataset.write(upsert, versions(IntStream.of(7, 19_500), 2))))
        .containsExactly(0L, 2L, 0L);
  }

  @Test
  void aKeyRepeatedInAnotherFileIsFound() {
    TestDataset dataset = newDataset();
    List<Column> columns = columns("id:integer");
    int last = (1 << 20) + 10;
    RowSource rows = rows(columns, IntStream.rangeClosed(0, last), i -> row(i == last ? 5 : i));

    assertThatThrownBy(() -> dataset.write(new WriteMode.ReplaceAll(KEY), rows))
        .hasMessage("the primaryKey (\"id\") is the same in 2 rows");
    assertThat(dataset.files()).isEmpty();
  }

  @Test
  void aKeyThatRepeatsAnUnchangedRowIsFound() {
    TestDataset dataset = newDataset();
    WriteMode all = new WriteMode.ReplaceAll(KEY);
    dataset.write(all, versions(IntStream.range(0, 20_000), 0));
    RowSource again = versions(IntStream.concat(IntStream.range(0, 20_000), IntStream.of(3)), 0);

    assertThatThrownBy(() -> dataset.write(all, again)).hasMessageContaining("same in 2 rows");
  }

  @Test
  void smallFilesAreMergedAndWornOnesRewritten() {
    TestDataset dataset = newDataset();
    WriteMode upsert = new WriteMode.Upsert(KEY);
    dataset.write(upsert, versions(IntStream.range(0, 3000), 0));
    for (int i = 1; i <= 20; i++) {
      dataset.write(upsert, versions(IntStream.of(i, 3000 + i), 1));
    }
    Map<String, String> merged =
        IcebergReader.table(dataset, dataset.latest()).currentSnapshot().summary();
    assertThat(Integer.parseInt(merged.get("total-data-files"))).isLessThanOrEqualTo(8);
    assertThat(Integer.parseInt(merged.get("total-delete-files"))).isLessThan(8);
    assertThat(IcebergReader.read(dataset, dataset.latest()))
        .hasSize(3020)
        .isEqualTo(dataset.read());

    Transaction worn = dataset.write(upsert, versions(IntStream.range(1000, 2500), 2));

    assertThat(IcebergReader.table(dataset, worn).currentSnapshot().summary())
        .containsEntry("total-records", "3020")
        .containsEntry("total-delete-files", "0");
  }

  private static void disturb(List<List<Object>> rows, Random random, int round) {
    int start = random.nextInt(rows.size() / 4);
    List<List<Object>> stretch = rows.subList(start, start + rows.size() / 2);
    switch (random.nextInt(4)) {
      case 0 -> stretch.clear();
      case 1 -> Collections.shuffle(stretch, random);
      case 2 -> Collections.rotate(rows, start);
      default ->
          stretch.addAll(
              0,
              IntStream.range(0, 40_000).mapToObj(i -> version(-round * 100_000 - i, 0)).toList());
    }
    for (int i = 0; i < 50; i++) {
      List<Object> moved = rows.remove(random.nextInt(rows.size()));
      rows.add(
          random.nextInt(rows.size()), row(moved.get(0), moved.get(1), i % 2 == 0 ? "" : null));
      rows.remove(random.nextInt(rows.size()));
    }
  }

  private static RowSource versions(IntStream ids, int version) {
    return rows(COLUMNS, ids, id -> version(id, version));
  }

  /** The key is scattered, as a UUID would be. */
  private static List<Object> version(int id, int version) {
    return row(Integer.toHexString(id * 0x9E3779B1), version, id % 3 == 0 ? null : "n" + id % 100);
  }
}
