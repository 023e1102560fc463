package dev.culvert.datasets;

import static java.util.stream.Collectors.joining;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.TableVersion;
import dev.culvert.datasets.transactions.Transaction;
import java.util.List;
import java.util.Set;

/**
 * How far some columns are from being a primary key.
 *
 * @param nullRows how many rows have a null in one of them
 * @param repeatedKeys how many keys without a null stand in several rows
 */
public record KeyFaults(long nullRows, long repeatedKeys) {
  public static final KeyFaults NONE = new KeyFaults(0, 0);

  /** Reads those columns whole, in bounded memory, unless the write has proved them a key. */
  public static KeyFaults count(Datasets datasets, Transaction at, List<String> columns) {
    if (Set.copyOf(at.primaryKey()).equals(Set.copyOf(columns))) {
      return NONE;
    }
    try (DatasetFolder storage = datasets.open(at, () -> {})) {
      return count(datasets, storage, at, columns);
    }
  }

  private static KeyFaults count(
      Datasets datasets, DatasetFolder storage, Transaction at, List<String> columns) {
    TableVersion version = TableVersion.load(storage, storage.location(at.metadataFile()));
    List<Field> key = version.schema().select(columns);
    String sql =
        """
        SELECT coalesce(sum(n) FILTER (has_null), 0)::BIGINT, count(*) FILTER (n > 1 AND NOT has_null)
        FROM (SELECT count(*) AS n, %s AS has_null FROM (%s) GROUP BY %s)
        """
            .formatted(
                key.stream().map(field -> field.storedName() + " IS NULL").collect(joining(" OR ")),
                new Scans(storage, version.schema()).live(version.layout()),
                Scans.identity(key));
    try (Engine engine = new Engine(datasets.scratch(), () -> {})) {
      return engine.query(sql, row -> new KeyFaults(row.getLong(1), row.getLong(2))).get(0);
    }
  }
}
