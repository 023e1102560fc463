package dev.culvert.worker.imports;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.Transaction;
import dev.culvert.store.builds.Build;
import dev.culvert.store.connectivity.AppendState;
import dev.culvert.store.connectivity.AppendStates;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.connectivity.Import;
import dev.culvert.store.connectivity.ImportDefinition;
import dev.culvert.store.connectivity.Incremental;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.types.Column;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * What the store holds of an import when an attempt at its build begins.
 *
 * @param held the dataset's columns; none before its first transaction
 */
record ImportJob(
    Build build,
    ImportDefinition definition,
    Connection connection,
    String datasetRid,
    List<Column> held,
    Optional<AppendState> state) {
  static ImportJob load(Handle handle, Build build, Resource resource) {
    Import target = Import.of(resource);
    String datasetRid =
        Lineage.output(handle, target.rid()).orElseThrow(() -> datasetDeleted(resource)).rid();
    Optional<Transaction> latest = Datasets.latest(handle, datasetRid);
    return new ImportJob(
        build,
        target.definition(),
        Connections.byRid(handle, target.connectionRid()),
        datasetRid,
        latest.map(Transaction::columns).orElse(List.of()),
        latest.flatMap(any -> AppendStates.find(handle, target.rid())));
  }

  AppendState.Basis basis(Incremental settings, List<Column> columns) {
    return new AppendState.Basis(
        connection.rid(),
        connection.definition().url(),
        definition.query(),
        settings,
        definition.primaryKey(),
        columns);
  }

  private static CulvertException datasetDeleted(Resource resource) {
    return new CulvertException(
        ErrorCode.NOT_FOUND,
        "the dataset of " + resource.described() + " was deleted",
        "Put the import again.");
  }
}
