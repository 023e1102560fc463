package dev.culvert.objects;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multisets;
import dev.culvert.objects.writing.DatasetVersion;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A dataset that keeps every transaction's rows in memory. */
final class InMemoryDataset {
  private final List<String> names;
  private final List<List<List<Object>>> transactions = new ArrayList<>();
  private int expired;
  private int precision = 20;

  InMemoryDataset(String... names) {
    this.names = List.of(names);
  }

  /** Commits all the rows, given as their values one after another. */
  InMemoryDataset commit(Object... values) {
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < values.length; i += names.size()) {
      rows.add(Arrays.asList(values).subList(i, i + names.size()));
    }
    transactions.add(rows);
    return this;
  }

  /** As a plain PostgreSQL numeric has. */
  InMemoryDataset withWidestDecimals() {
    precision = ColumnType.MAX_PRECISION;
    return this;
  }

  void expireChanges() {
    expired = transactions.size();
  }

  Optional<DatasetVersion> latest() {
    return transactions.isEmpty() ? Optional.empty() : Optional.of(new At(transactions.size()));
  }

  private final class At implements DatasetVersion {
    private final int sequence;

    At(int sequence) {
      this.sequence = sequence;
    }

    @Override
    public long sequence() {
      return sequence;
    }

    @Override
    public long rows() {
      return transactions.get(sequence - 1).size();
    }

    @Override
    public List<Column> columns() {
      return names.stream().map(name -> new Column(name, typeAt(names.indexOf(name)))).toList();
    }

    /** Only decimals are told from other values. */
    private ColumnType typeAt(int column) {
      List<List<Object>> rows = transactions.get(sequence - 1);
      return !rows.isEmpty() && rows.get(0).get(column) instanceof BigDecimal number
          ? ColumnType.parse("decimal(%s,%s)".formatted(precision, number.scale()))
          : ColumnType.STRING;
    }

    @Override
    public void readAll(List<String> columns, Consumer<Row> rows) {
      send(transactions.get(sequence - 1), columns, rows);
    }

    @Override
    public boolean readChanges(
        long after, List<String> columns, Consumer<Row> removed, Consumer<Row> added) {
      if (after < expired) {
        return false;
      }
      var before = HashMultiset.create(transactions.get((int) after - 1));
      var now = HashMultiset.create(transactions.get(sequence - 1));
      send(Multisets.difference(before, now), columns.subList(0, 1), removed);
      send(Multisets.difference(now, before), columns, added);
      return true;
    }

    private void send(Collection<List<Object>> rows, List<String> columns, Consumer<Row> to) {
      rows.forEach(row -> to.accept(column -> row.get(names.indexOf(columns.get(column)))));
    }
  }
}
