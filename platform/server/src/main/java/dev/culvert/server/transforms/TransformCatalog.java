package dev.culvert.server.transforms;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.Tables;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.server.builds.BuildReport;
import dev.culvert.server.datasets.DatasetLosses;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Lineage.Relation;
import dev.culvert.store.resources.Loss;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.transforms.TransformDefinition;
import dev.culvert.store.transforms.Transforms;
import dev.culvert.store.types.Column;
import java.util.ArrayList;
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
        processes.forRequest(session -> TransformColumns.check(session, definition, inputs));
    ColumnReaders readers =
        database.query(
            handle -> new ColumnReaders(handle, scope.ontologyRid(), definition.apiName()));
    List<ColumnReaders.Broken> broken =
        columns.map(next -> readers.brokenBy(next, processes)).orElse(List.of());
    return database.inTransaction(
        dryRun,
        handle -> {
          Resources.Put put = store(handle, scope, definition);
          Resource transform = put.resource();
          Resource output = Lineage.output(handle, transform.rid()).orElseThrow();
          List<Loss> losses = new ArrayList<>(DatasetLosses.ofReplacing(handle, transform, output));
          if (put.changed()) {
            broken.forEach(reader -> losses.add(reader.by(transform)));
            Transforms.expect(handle, transform.rid(), columns.orElse(null));
          }
          Loss.check(handle, scope, losses);
          return view(handle, transform, warnings);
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
          Resources.lock(handle, scope.ontologyRid());
          Resource transform = get(handle, scope, name);
          Loss.check(
              handle,
              scope,
              DatasetLosses.ofLeaving(handle, transform, Lineage.output(handle, transform.rid())));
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
                TransformColumns.of(
                        handle, Resources.get(handle, scope, ResourceKind.DATASET, input.dataset()))
                    .ifPresent(known -> columns.put(alias, known)));
    return columns;
  }

  private static Resource get(Handle handle, Scope scope, String name) {
    return Resources.get(handle, scope, ResourceKind.TRANSFORM, name);
  }

  private static TransformView view(Handle handle, Resource transform, List<String> warnings) {
    TransformDefinition definition = transform.definition(TransformDefinition.class);
    List<String> changedSnapshots =
        Transforms.basis(handle, transform.rid())
            .map(
                basis ->
                    basis.changedSnapshots((rid, read) -> Tables.changedAfter(handle, rid, read)))
            .orElse(List.of());
    return new TransformView(
        transform.rid(),
        definition,
        Lineage.output(handle, transform.rid())
            .flatMap(dataset -> TransformColumns.of(handle, dataset))
            .orElse(List.of()),
        changedSnapshots,
        Builds.of(handle, transform.rid(), 1).stream().findFirst().orElse(null),
        warnings);
  }
}
