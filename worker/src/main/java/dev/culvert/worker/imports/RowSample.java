package dev.culvert.worker.imports;

import com.google.common.hash.Hashing;
import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.types.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The first rows of a read, as a hash of each value, to hold against those of another read. */
final class RowSample {
  static final int ROWS = 500;

  private final List<Column> columns;
  private final List<String> key;
  private final Map<List<Long>, long[]> rows = new HashMap<>();

  RowSample(List<Column> columns, List<String> key) {
    this.columns = columns;
    this.key = key;
  }

  void observe(RowBatch batch) {
    for (int row = 0; row < batch.rows() && rows.size() < ROWS; row++) {
      long[] hashes = new long[columns.size()];
      List<Long> id = new ArrayList<>();
      for (int i = 0; i < hashes.length; i++) {
        ColumnVector values = batch.column(i);
        hashes[i] =
            Hashing.farmHashFingerprint64()
                .hashBytes(values.bytes(), values.start(row), values.length(row))
                .asLong();
        if (key.contains(columns.get(i).name())) {
          id.add(hashes[i]);
        }
      }
      rows.put(id, hashes);
    }
  }

  /** The columns that differ in every row that both samples have, if they have any. */
  List<String> alwaysDiffering(RowSample other) {
    List<List<Long>> shared = rows.keySet().stream().filter(other.rows::containsKey).toList();
    return IntStream.range(0, shared.isEmpty() ? 0 : columns.size())
        .filter(i -> shared.stream().allMatch(id -> hash(id, i) != other.hash(id, i)))
        .mapToObj(i -> columns.get(i).name())
        .toList();
  }

  private long hash(List<Long> id, int column) {
    return Objects.requireNonNull(rows.get(id))[column];
  }
}
