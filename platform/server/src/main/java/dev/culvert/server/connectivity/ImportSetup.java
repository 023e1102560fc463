package dev.culvert.server.connectivity;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.datasets.write.SchemaRules;
import dev.culvert.server.builds.BuildReport;
import dev.culvert.server.datasets.DatasetLosses;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.Build;
import dev.culvert.store.connectivity.AppendSettings;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.connectivity.Import;
import dev.culvert.store.connectivity.ImportColumns;
import dev.culvert.store.connectivity.ImportDefinition;
import dev.culvert.store.connectivity.Imports;
import dev.culvert.store.connectivity.RemovalHolds;
import dev.culvert.store.connectivity.Saved;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Loss;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * Puts imports and asks for their builds. A put reaches the source only in a dry run, or to learn
 * whether it would take away a column that is needed.
 */
public final class ImportSetup {

  private final Database database;
  private final SourceClient sources;
  private final SqlProcesses processes;
  private final Limits limits;

  public ImportSetup(
      Database database, SourceClient sources, SqlProcesses processes, Limits limits) {
    this.processes = processes;
    this.database = database;
    this.sources = sources;
    this.limits = limits;
  }

  public Entry.OfImport put(
      Scope scope, String reference, ImportDefinition definition, boolean dryRun) {
    Connection connection = database.query(handle -> Connections.get(handle, scope, reference));
    check(connection, definition);
    ColumnChange change =
        database.query(handle -> new ColumnChange(handle, connection, definition));
    List<String> warnings = new ArrayList<>();
    Optional<List<Column>> columns =
        dryRun || change.mayCauseLosses()
            ? describe(connection, definition, dryRun, warnings)
            : Optional.empty();
    Function<Resource, List<Loss>> ofColumns = change.losses(columns, processes);
    return database.inTransaction(
        dryRun,
        handle -> {
          Entry.OfImport stored = store(handle, scope, connection, definition, warnings, ofColumns);
          if (dryRun) {
            columns.ifPresent(described -> checkColumns(definition, described, change.held()));
          }
          return stored;
        });
  }

  /** Its dataset stays. */
  static void delete(Handle handle, Scope scope, Import target) {
    Loss.check(
        handle, scope, DatasetLosses.ofLeaving(handle, target.resource(), leave(handle, target)));
    Imports.delete(handle, scope, target.resource());
  }

  /** The dataset that an import has written under a definition that is about to go. */
  private static Optional<Resource> leave(Handle handle, Import earlier) {
    Optional<Resource> dataset = Lineage.output(handle, earlier.rid());
    if (earlier.definition().keepsHistory()) {
      dataset.ifPresent(kept -> DatasetLosses.markIrreplaceable(handle, kept));
    }
    return dataset;
  }

  static Entry.OfImport store(
      Handle handle,
      Scope scope,
      Connection connection,
      ImportDefinition definition,
      List<String> warnings,
      Function<Resource, List<Loss>> ofColumns) {
    Resources.lock(handle, scope.ontologyRid());
    Optional<Resource> left =
        Resources.find(handle, scope.ontologyRid(), ResourceKind.IMPORT, definition.apiName())
            .flatMap(earlier -> leave(handle, Import.of(earlier)))
            .filter(earlier -> !earlier.apiName().equals(definition.dataset()));
    Saved<Import> saved = Imports.put(handle, scope, connection.rid(), definition);
    Resource resource = saved.value().resource();
    Resource dataset = Datasets.declare(handle, scope, definition.dataset(), resource);
    List<Loss> losses = new ArrayList<>(ofColumns.apply(resource));
    losses.addAll(DatasetLosses.ofLeaving(handle, resource, left));
    if (!definition.keepsHistory()) {
      losses.addAll(DatasetLosses.ofReplacing(handle, resource, dataset));
    }
    Loss.check(handle, scope, losses);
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
    AppendSettings incremental = definition.incremental();
    if (incremental != null && markers == 0) {
      throw CulvertException.invalidDefinition(
          "the query of an APPEND import needs a ? for the watermark, outside quotes and comments",
          "Add a condition such as: WHERE " + incremental.column() + " > ?");
    }
  }

  /** The query's columns, or a warning. A source that cannot answer fails only a dry run. */
  private Optional<List<Column>> describe(
      Connection connection, ImportDefinition definition, boolean dryRun, List<String> warnings) {
    Optional<Failure> obstacle =
        dryRun ? connection.obstacle() : connection.obstacleToAutomaticUse();
    if (obstacle.isEmpty()) {
      try {
        return Optional.of(sources.describe(connection, definition));
      } catch (CulvertException e) {
        if (dryRun) {
          throw e;
        }
        obstacle = Optional.of(e.failure());
      }
    }
    warnings.add("the source has not checked the query, as " + obstacle.get().message());
    return Optional.empty();
  }

  /** Makes the checks that a build makes before it reads. */
  private static void checkColumns(
      ImportDefinition definition, List<Column> described, List<Column> held) {
    ImportColumns columns = new ImportColumns(described, held);
    columns.primaryKey(definition);
    if (definition.incremental() != null) {
      columns.cursor(definition.incremental());
    }
    if (!definition.allowSchemaChanges()) {
      SchemaRules.checkChange(held, columns.returned());
    }
  }

  /** {@code force} has the build commit however many rows it removes. */
  public BuildReport execute(
      Scope scope, String reference, String name, boolean reconcile, boolean force) {
    return database.inTransaction(
        handle -> {
          Import target = Imports.get(handle, scope, reference, name);
          Build build = Imports.execute(handle, target, reconcile);
          if (force) {
            RemovalHolds.force(handle, build.rid());
          }
          return BuildReport.of(handle, build);
        });
  }
}
