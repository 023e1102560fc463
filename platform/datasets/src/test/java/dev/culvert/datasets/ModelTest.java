package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.counts;
import static dev.culvert.datasets.TestDataset.lines;
import static dev.culvert.datasets.TestDataset.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random writes, checked against a list in memory. Values are few, and easy to confuse. */
class ModelTest {
  private static final List<Column> COLUMNS = columns("id:string", "n:double", "side:string");
  private static final List<String> NAMES = List.of("id", "n", "side");
  private static final List<String> KEY = List.of("id");
  private static final List<String> KEYS = List.of("a", "A", "a ", "", "a\0", "\0", "ı", "I", "é");
  private static final List<Object> NUMBERS = row(0.0, -0.0, Double.NaN, null);
  private static final List<Object> TEXTS = row("", null, "x");

  private record Step(WriteMode mode, List<List<Object>> rows, Multiset<List<Object>> after) {}

  TestDataset newDataset() {
    return new TestDataset();
  }

  @Property(tries = 5, seed = "20240229", shrinking = ShrinkingMode.OFF)
  void everyTransactionAndEveryChangeBetweenTwoIsAsTheModelSays(@ForAll Random random) {
    TestDataset dataset = newDataset();
    List<Transaction> log = new ArrayList<>();
    List<Multiset<List<Object>>> states = new ArrayList<>();
    Multiset<List<Object>> held = HashMultiset.create();
    for (int i = 0; i < 24; i++) {
      Step step = step(random, held);
      Transaction transaction = dataset.write(step.mode(), RowSource.of(COLUMNS, step.rows()));

      Multiset<List<Object>> added = Multisets.difference(step.after(), held);
      Multiset<List<Object>> removed = Multisets.difference(held, step.after());
      boolean keyed =
          !step.mode().primaryKey().isEmpty() || step.mode() instanceof WriteMode.ReplaceKeys;
      long changed = keyed ? Multisets.intersection(keys(added), keys(removed)).size() : 0;
      assertThat(dataset.read()).as("%s", step).isEqualTo(sorted(step.after()));
      assertThat(counts(transaction))
          .as("%s", step)
          .containsExactly(added.size() - changed, changed, removed.size() - changed);
      held = step.after();
      log.add(transaction);
      states.add(held);
    }
    dataset.maintain();
    for (int i = 0; i < 8; i++) {
      int to = random.nextInt(log.size());
      int from = Math.max(0, to - random.nextInt(6));
      assertThat(dataset.read(log.get(to))).isEqualTo(sorted(states.get(to)));
      assertThat(IcebergReader.read(dataset, log.get(to))).isEqualTo(sorted(states.get(to)));
      try (Changes changes = dataset.datasets.changes(from + 1, log.get(to)).orElseThrow()) {
        assertThat(lines(changes.removed(NAMES)))
            .isEqualTo(sorted(Multisets.difference(states.get(from), states.get(to))));
        assertThat(lines(changes.added(NAMES)))
            .isEqualTo(sorted(Multisets.difference(states.get(to), states.get(from))));
      }
    }
  }

  private static Step step(Random random, Multiset<List<Object>> held) {
    boolean unique = keys(held).elementSet().size() == held.size() && !keys(held).contains(null);
    List<List<Object>> any = anyRows(random, held);
    List<List<Object>> keyed = oneEach(any);
    List<List<Object>> named = oneEach(anyRows(random, held)).stream().limit(2).toList();
    RowSource namedKeys = RowSource.of(COLUMNS.subList(0, 1), named);
    int choice = random.nextInt(10);
    if (choice == 0) {
      return new Step(new WriteMode.ReplaceAll(List.of()), any, HashMultiset.create(any));
    } else if (choice == 1) {
      return new Step(new WriteMode.Append(), any, Multisets.sum(held, HashMultiset.create(any)));
    } else if (choice <= 3) {
      WriteMode mode = new WriteMode.InsertOnly(NAMES.get(random.nextInt(3)));
      return new Step(mode, any, Multisets.union(held, HashMultiset.create(any)));
    } else if (choice == 4) {
      return new Step(new WriteMode.ReplaceKeys(KEY, namedKeys), any, replace(held, any, named));
    } else if (choice == 5 || !unique) {
      return new Step(new WriteMode.ReplaceAll(KEY), keyed, HashMultiset.create(keyed));
    }
    return new Step(new WriteMode.Upsert(KEY, namedKeys), keyed, replace(held, keyed, named));
  }

  private static Multiset<List<Object>> replace(
      Multiset<List<Object>> held, List<List<Object>> rows, List<List<Object>> named) {
    Multiset<Object> touched = keys(Stream.concat(rows.stream(), named.stream()).toList());
    Multiset<List<Object>> after = HashMultiset.create(rows);
    held.stream().filter(row -> !touched.contains(row.get(0))).forEach(after::add);
    return after;
  }

  private static List<List<Object>> anyRows(Random random, Multiset<List<Object>> held) {
    List<List<Object>> rows = new ArrayList<>();
    held.stream().filter(row -> random.nextBoolean()).forEach(rows::add);
    for (int i = random.nextInt(5); i > 0; i--) {
      Object key = random.nextInt(12) == 0 ? null : pick(random, KEYS);
      List<Object> row = row(key, pick(random, NUMBERS), pick(random, TEXTS));
      IntStream.rangeClosed(0, random.nextInt(3)).forEach(copy -> rows.add(0, row));
    }
    return rows;
  }

  private static List<List<Object>> oneEach(List<List<Object>> rows) {
    Multiset<Object> seen = HashMultiset.create();
    return rows.stream().filter(row -> row.get(0) != null && seen.add(row.get(0), 1) == 0).toList();
  }

  private static Multiset<Object> keys(Iterable<List<Object>> rows) {
    Multiset<Object> keys = HashMultiset.create();
    rows.forEach(row -> keys.add(row.get(0)));
    return keys;
  }

  private static Object pick(Random random, List<?> values) {
    return values.get(random.nextInt(values.size()));
  }

  private static List<String> sorted(Multiset<List<Object>> rows) {
    return rows.stream().map(TestDataset::line).sorted().toList();
  }
}
