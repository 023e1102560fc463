package dev.culvert.worker.transforms;

import static org.awaitility.Awaitility.await;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.StagedWrite;
import dev.culvert.datasets.Tables;
import dev.culvert.datasets.rows.RowJson;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.datasets.sql.protocol.Bounds;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.datasets.sql.protocol.SqlTableName;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.transforms.Incremental;
import dev.culvert.store.transforms.TransformDefinition;
import dev.culvert.store.transforms.Transforms;
import dev.culvert.store.types.Column;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.builds.BuildLoop;
import dev.culvert.worker.builds.RetryRule;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * An ontology on a real store and worker, whose datasets are written directly. Inputs trigger
 * nothing here, so a test decides how many transactions lie between two builds.
 */
final class Workshop {
  private static final Caller ADMIN = new Caller("test", Role.ADMIN, null);
  private static final Path HOME = Scratch.folder("transforms").resolve("it's [a]*/c1=2");
  private static final Database DATABASE = Database.open(PostgresServer.shared().newStoreUrl());
  private static final Datasets DATASETS =
      new Datasets(
          DATABASE, Limits.DEFAULTS, HOME.resolve("data"), HOME.resolve("work"), Clock.systemUTC());
  private static final SqlProcesses PROCESSES =
      new SqlProcesses(HOME.resolve("work"), Limits.DEFAULTS);

  static {
    BuildLoop.start(
        DATABASE,
        Limits.DEFAULTS,
        RetryRule.STANDARD,
        Map.of(
            BuildKind.TRANSFORM,
            new TransformRunner(DATABASE, DATASETS, PROCESSES, Limits.DEFAULTS)));
  }

  private final Scope scope =
      new Scope(
          ADMIN,
          DATABASE.inTransaction(
              handle -> Ontologies.create(handle, ADMIN, "o" + UUID.randomUUID())));

  /** Makes the dataset equal to the rows. */
  Transaction write(String name, List<Column> columns, List<List<Object>> rows) {
    String rid =
        DATABASE
            .inTransaction(
                handle -> Resources.put(handle, scope, ResourceKind.DATASET, name, Map.of()))
            .resource()
            .rid();
    try (StagedWrite staged =
        DATASETS.stage(
            rid, Write.of(new WriteMode.ReplaceAll(List.of())), RowSource.of(columns, rows))) {
      return DATABASE.inTransaction(handle -> staged.commit(handle, "chain", null));
    }
  }

  /** A transform of the datasets a and b, and of s as a snapshot. With no key it appends. */
  Resource define(String sql, List<String> key) {
    Map<String, TransformDefinition.Input> inputs = new HashMap<>();
    List.of("a", "b", "s")
        .forEach(name -> inputs.put(name, new TransformDefinition.Input(name, null)));
    Incremental.Output output =
        key.isEmpty() ? Incremental.Output.APPEND : Incremental.Output.MERGE_AND_REPLACE;
    String name = "t" + UUID.randomUUID();
    TransformDefinition definition =
        new TransformDefinition(
            name, null, inputs, sql, new Incremental(1L, List.of("s"), output, key, false));
    return DATABASE.inTransaction(
        handle -> {
          Resource transform =
              Resources.put(handle, scope, ResourceKind.TRANSFORM, name, definition).resource();
          Datasets.declare(handle, scope, name, transform);
          Transforms.expect(handle, transform.rid(), null);
          return transform;
        });
  }

  Build build(Resource transform) {
    String rid =
        DATABASE
            .inTransaction(handle -> BuildQueue.request(handle, transform, Trigger.MANUAL, false))
            .rid();
    return await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(5))
        .until(
            () -> DATABASE.query(handle -> Builds.get(handle, scope.ontologyRid(), rid)),
            build -> build.status().hasEnded());
  }

  List<String> rows(Resource transform) {
    try (RowStream rows = DATASETS.rows(latest(transform.apiName()))) {
      return RowJson.firstRows(rows, Integer.MAX_VALUE);
    }
  }

  /** What the SQL gives on the whole of its inputs as they are now. */
  List<String> fullResult(String sql) {
    try (Tables tables = new Tables(DATABASE, DATASETS, () -> {})) {
      List<Query.Input> inputs =
          Stream.of("a", "b", "s")
              .map(name -> new Query.Input(SqlTableName.of(name), tables.at(latest(name))))
              .toList();
      return PROCESSES.forRequest(
          session ->
              RowJson.firstRows(
                  session
                      .run(new Query(sql, inputs, null), Bounds.ofRequest(Limits.DEFAULTS))
                      .rows(),
                  Integer.MAX_VALUE));
    }
  }

  private Transaction latest(String name) {
    return DATASETS
        .latest(
            DATABASE
                .query(handle -> Resources.get(handle, scope, ResourceKind.DATASET, name))
                .rid())
        .orElseThrow();
  }
}
