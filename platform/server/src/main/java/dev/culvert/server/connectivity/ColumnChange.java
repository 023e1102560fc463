package dev.culvert.server.connectivity;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.server.transforms.ColumnReaders;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.Import;
import dev.culvert.store.connectivity.ImportDefinition;
import dev.culvert.store.resources.Loss;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** What the put of an import does to its dataset's columns, and to those who need them. */
final class ColumnChange {
  private final ImportDefinition definition;
  private final Optional<Transaction> latest;
  private final ColumnReaders readers;
  private final boolean sameResult;

  ColumnChange(Handle handle, Connection connection, ImportDefinition definition) {
    this.definition = definition;
    String ontologyRid = connection.resource().ontologyRid();
    latest =
        Resources.find(handle, ontologyRid, ResourceKind.DATASET, definition.dataset())
            .flatMap(dataset -> Datasets.latest(handle, dataset.rid()));
    readers = new ColumnReaders(handle, ontologyRid, definition.dataset());
    sameResult =
        Resources.find(handle, ontologyRid, ResourceKind.IMPORT, definition.apiName())
            .map(Import::of)
            .filter(earlier -> earlier.connectionRid().equals(connection.rid()))
            .filter(earlier -> givesColumnsOf(earlier.definition()))
            .isPresent();
  }

  /** The dataset's columns so far. */
  List<Column> held() {
    return latest.map(Transaction::columns).orElse(List.of());
  }

  /** Whether it is worth asking the source for the query's columns. */
  boolean mayCauseLosses() {
    return !sameResult && (!readers.isEmpty() || mayDropHistory());
  }

  /** Checks the readers' SQL now. The result takes the import, once that has been stored. */
  Function<Resource, List<Loss>> losses(Optional<List<Column>> described, SqlProcesses processes) {
    if (described.isEmpty() || !mayCauseLosses()) {
      return changed -> List.of();
    }
    List<Column> next = described.get();
    List<ColumnReaders.Broken> broken = readers.brokenBy(next, processes);
    return changed ->
        Stream.concat(broken.stream().map(each -> each.by(changed)), lostHistory(changed, next))
            .toList();
  }

  private Stream<Loss> lostHistory(Resource changed, List<Column> next) {
    List<String> kept = next.stream().map(Column::name).toList();
    return held().stream()
        .filter(column -> mayDropHistory() && !kept.contains(column.name()))
        .map(
            column ->
                new Loss(
                    changed,
                    "drop the column \"%s\", also from the rows that the source has purged (the dataset has %s)"
                        .formatted(column.name(), Loss.count(latest.orElseThrow().rows(), "row"))));
  }

  private boolean mayDropHistory() {
    return definition.keepsHistory()
        && definition.allowSchemaChanges()
        && latest.filter(at -> at.rows() > 0).isPresent();
  }

  private boolean givesColumnsOf(ImportDefinition earlier) {
    return definition.dataset().equals(earlier.dataset())
        && definition.query().equals(earlier.query())
        && definition.columnTypes().equals(earlier.columnTypes())
        && definition.allowSchemaChanges() == earlier.allowSchemaChanges();
  }
}
