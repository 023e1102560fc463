package dev.culvert.datasets;

import dev.culvert.datasets.TransactionLog.Change;
import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.table.Difference;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.Storage;
import dev.culvert.datasets.table.TableVersion;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The sum of what some transactions recorded. It reads their records alone, never the table. */
final class NetChanges implements Changes {
  private final Engine engine;
  private final TableVersion version;
  private final Side added;
  private final Side removed;
  private final boolean mayCancel;
  private @Nullable Difference difference;

  private record Side(String rows, long count) {}

  NetChanges(
      Engine engine, Storage storage, String datasetRid, TableVersion version, List<Change> log) {
    this.engine = engine;
    this.version = version;
    Function<Function<Change, List<String>>, String> scan =
        files ->
            new Scans(storage, version.schema())
                .files(
                    log.stream()
                        .flatMap(change -> files.apply(change).stream())
                        .map(name -> storage.location(datasetRid, name))
                        .toList());
    added = new Side(scan.apply(Change::added), log.stream().mapToLong(Change::rowsAdded).sum());
    removed =
        new Side(scan.apply(Change::removed), log.stream().mapToLong(Change::rowsRemoved).sum());
    mayCancel = log.size() > 1 && added.count() > 0 && removed.count() > 0;
  }

  @Override
  public RowStream removed(List<String> columns) {
    return stream(removed, Difference::removed, columns);
  }

  @Override
  public RowStream added(List<String> columns) {
    return stream(added, Difference::added, columns);
  }

  @Override
  public void close() {
    engine.close();
  }

  private RowStream stream(Side side, Function<Difference, String> left, List<String> columns) {
    List<Field> fields = version.schema().select(columns);
    Difference net = difference();
    RowStream rows = Scans.stream(engine, left.apply(net), fields, version.widestRow());
    return new CountedRows(rows, side.count() - net.cancelled(), () -> {});
  }

  private Difference difference() {
    if (difference == null) {
      difference =
          mayCancel
              ? Difference.of(engine, version.schema(), removed.rows(), added.rows())
              : new Difference(removed.rows(), added.rows(), 0);
    }
    return difference;
  }
}
