package dev.culvert.server.transforms;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.Tables;
import dev.culvert.datasets.Transaction;
import dev.culvert.datasets.sql.Increments;
import dev.culvert.datasets.sql.Query;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.datasets.sql.SqlSession;
import dev.culvert.datasets.sql.Table;
import dev.culvert.datasets.sql.TableName;
import dev.culvert.server.builds.BuildReport;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Lineage.Relation;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.transforms.Basis;
import dev.culvert.store.transforms.TransformDefinition;
import dev.culvert.store.transforms.Transforms;
import dev.culvert.store.types.Column;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** What a developer can see and do with an ontology's transforms, each given by name or rid. */
public final class TransformCatalog {
  private final Database database;
  private final SqlProcesses processes;

  public TransformCatalog(Database database, SqlProcesses processes) {
    this.database = database;
    this.processes = processes;
  }

  /** Checks and stores a definition. It starts no build. */
  public TransformView put(Scope scope, TransformDefinition definition, boolean dryRun) {
    // A rehearsal finds the cheap faults first, and no lock is held while the SQL is checked.
    Map<String, List<Column>> inputs =
        database.inTransaction(
            true,
            handle -> {
              store(handle, scope, definition);
              return inputColumns(handle, scope, definition);
            });
    List<String> warnings =
        definition.inputs().keySet().stream()
            .filter(alias -> !inputs.containsKey(alias))
            .map(
                alias ->
                    "the input \""
                        + alias
                        + "\" has no columns yet, so the first build finishes checking the SQL")
            .toList();
    Optional<List<Column>> columns =
        processes.forRequest(session -> check(session, definition, inputs));
    return database.inTransaction(
        dryRun,
        handle -> {
          Resources.Put put = store(handle, scope, definition);
          if (put.changed()) {
            Transforms.expect(handle, put.resource().rid(), columns.orElse(null));
          }
          return view(handle, put.resource(), warnings);
        });
  }

  public List<TransformView> list(Scope scope) {
    return database.query(
        handle ->
            Resources.list(handle, scope.ontologyRid(), ResourceKind.TRANSFORM).stream()
                .map(each -> view(handle, each, List.of()))
                .toList());
  }

  public TransformView show(Scope scope, String name) {
    return database.query(handle -> view(handle, get(handle, scope, name), List.of()));
  }

  public BuildReport build(Scope scope, String name, boolean full) {
    return database.inTransaction(
        handle ->
            BuildReport.of(
                handle,
                BuildQueue.request(handle, get(handle, scope, name), Trigger.MANUAL, full)));
  }

  /** Its dataset stays, with no producer. */
  public TransformView delete(Scope scope, String name) {
    return database.inTransaction(
        handle -> {
          Resource transform = get(handle, scope, name);
          TransformView view = view(handle, transform, List.of());
          Resources.delete(handle, scope, transform);
          BuildQueue.cancelAll(handle, transform.rid());
          return view;
        });
  }

  private static Resources.Put store(Handle handle, Scope scope, TransformDefinition definition) {
    Resources.Put put =
        Resources.put(handle, scope, ResourceKind.TRANSFORM, definition.apiName(), definition);
    put.before()
        .ifPresent(before -> definition.checkFollows(before.definition(TransformDefinition.class)));
    Resource transform = put.resource();
    Datasets.declare(handle, scope, definition.apiName(), transform);
    Map<String, Relation> links = new HashMap<>();
    definition
        .inputs()
        .forEach(
            (alias, input) -> {
              String rid =
                  Resources.get(handle, scope, ResourceKind.DATASET, input.dataset()).rid();
              if (definition.isSnapshot(alias)) {
                links.putIfAbsent(rid, Relation.USED_BY);
              } else {
                links.put(rid, Relation.TRIGGERS);
              }
            });
    for (Resource earlier : Lineage.inputs(handle, transform.rid())) {
      if (links.get(earlier.rid()) != Relation.TRIGGERS) {
        Datasets.unpin(handle, earlier.rid(), transform.rid());
      }
    }
    Lineage.setInputs(handle, transform, links);
    return put;
  }

  /** By alias, of the inputs whose columns are known. */
  private static Map<String, List<Column>> inputColumns(
      Handle handle, Scope scope, TransformDefinition definition) {
    Map<String, List<Column>> columns = new LinkedHashMap<>();
    definition
        .inputs()
        .forEach(
            (alias, input) ->
                columnsOf(
                        handle, Resources.get(handle, scope, ResourceKind.DATASET, input.dataset()))
                    .ifPresent(known -> columns.put(alias, known)));
    return columns;
  }

  /** What a transform is about to give counts, so a chain can be put before any of it is built. */
  private static Optional<List<Column>> columnsOf(Handle handle, Resource dataset) {
    return Lineage.producer(handle, dataset.rid())
        .flatMap(producer -> Transforms.expectedColumns(handle, producer.rid()))
        .or(() -> Datasets.latest(handle, dataset.rid()).map(Transaction::columns));
  }

  private static Optional<List<Column>> check(
      SqlSession session, TransformDefinition definition, Map<String, List<Column>> columns) {
    List<TableName> aliases = definition.inputs().keySet().stream().map(TableName::of).toList();
    if (columns.size() < aliases.size()) {
      session.checkText(definition.sql(), aliases, definition.incremental() != null);
      return Optional.empty();
    }
    List<Query.Input> inputs =
        columns.entrySet().stream()
            .map(each -> new Query.Input(TableName.of(each.getKey()), Table.empty(each.getValue())))
            .toList();
    return Optional.of(
        session.check(new Query(definition.sql(), inputs, Increments.of(definition))));
  }

  private static Resource get(Handle handle, Scope scope, String name) {
    return Resources.get(handle, scope, ResourceKind.TRANSFORM, name);
  }

  private static TransformView view(Handle handle, Resource transform, List<String> warnings) {
    TransformDefinition definition = transform.definition(TransformDefinition.class);
    List<String> changedSnapshots =
        Transforms.basis(handle, transform.rid())
            .map(Basis::inputs)
            .orElse(Map.of())
            .entrySet()
            .stream()
            .filter(input -> definition.isSnapshot(input.getKey()))
            .filter(
                input ->
                    Tables.changedAfter(
                        handle,
                        input.getValue().datasetRid(),
                        input.getValue().sequenceAtFullBuild()))
            .map(Map.Entry::getKey)
            .toList();
    return new TransformView(
        transform.rid(),
        definition,
        Lineage.output(handle, transform.rid())
            .flatMap(dataset -> columnsOf(handle, dataset))
            .orElse(List.of()),
        changedSnapshots,
        Builds.of(handle, transform.rid(), 1).stream().findFirst().orElse(null),
        warnings);
  }
}
