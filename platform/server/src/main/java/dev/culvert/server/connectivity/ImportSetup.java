package dev.culvert.server.connectivity;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.Transaction;
import dev.culvert.datasets.write.SchemaRules;
import dev.culvert.server.builds.BuildReport;
import dev.culvert.store.access.Scope;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.connectivity.Import;
import dev.culvert.store.connectivity.ImportDefinition;
import dev.culvert.store.connectivity.Imports;
import dev.culvert.store.connectivity.Incremental;
import dev.culvert.store.connectivity.ResultColumns;
import dev.culvert.store.connectivity.Saved;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Puts imports and asks for their builds. Of these, only a dry run reaches the source. */
public final class ImportSetup {

  private final Database database;
  private final SourceClient sources;
  private final Limits limits;

  public ImportSetup(Database database, SourceClient sources, Limits limits) {
    this.database = database;
    this.sources = sources;
    this.limits = limits;
  }

  public Entry.OfImport put(
      Scope scope, String reference, ImportDefinition definition, boolean dryRun) {
    Connection connection = database.query(handle -> Connections.get(handle, scope, reference));
    check(connection, definition);
    List<String> warnings = dryRun ? checkWithSource(scope, connection, definition) : List.of();
    return database.inTransaction(
        dryRun, handle -> store(handle, scope, connection, definition, warnings));
  }

  static Entry.OfImport store(
      Handle handle,
      Scope scope,
      Connection connection,
      ImportDefinition definition,
      List<String> warnings) {
    Saved<Import> saved = Imports.put(handle, scope, connection.rid(), definition);
    Datasets.declare(handle, scope, definition.dataset(), saved.value().resource());
    return Entry.of(
        handle,
        saved.value(),
        Stream.concat(warnings.stream(), saved.warnings().stream()).toList());
  }

  private void check(Connection connection, ImportDefinition definition) {
    if (definition.maxRows() != null) {
      limits.check(Limit.IMPORT_ROWS, definition.maxRows(), "maxRows");
    }
    if (definition.timeoutSeconds() != null) {
      limits.check(Limit.IMPORT_SECONDS, definition.timeoutSeconds(), "timeoutSeconds");
    }
    int markers = sources.check(connection, definition);
    Incremental incremental = definition.incremental();
    if (incremental != null && markers == 0) {
      throw CulvertException.invalidDefinition(
          "the query of an APPEND import needs a ? for the watermark, outside quotes and comments",
          "Add a condition such as: WHERE " + incremental.column() + " > ?");
    }
  }

  /** Makes the checks that a build makes before it reads, or warns that it cannot. */
  private List<String> checkWithSource(
      Scope scope, Connection connection, ImportDefinition definition) {
    Optional<Failure> obstacle = connection.obstacle();
    if (obstacle.isPresent()) {
      return List.of("the source has not checked the query, as " + obstacle.get().message());
    }
    List<Column> held = database.query(handle -> heldColumns(handle, scope, definition));
    ResultColumns columns = new ResultColumns(sources.describe(connection, definition), held);
    columns.primaryKey(definition);
    if (definition.incremental() != null) {
      columns.cursor(definition.incremental());
    }
    if (!definition.allowSchemaChanges()) {
      SchemaRules.checkChange(held, columns.returned());
    }
    return List.of();
  }

  private static List<Column> heldColumns(Handle handle, Scope scope, ImportDefinition definition) {
    return Resources.find(handle, scope.ontologyRid(), ResourceKind.DATASET, definition.dataset())
        .flatMap(dataset -> Datasets.latest(handle, dataset.rid()))
        .map(Transaction::columns)
        .orElse(List.of());
  }

  public BuildReport execute(Scope scope, String reference, String name, boolean reconcile) {
    return database.inTransaction(
        handle -> {
          Import target = Imports.get(handle, scope, reference, name);
          return BuildReport.of(handle, Imports.execute(handle, target, reconcile));
        });
  }
}
