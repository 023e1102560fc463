package dev.culvert.worker.transforms;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.StagedWrite;
import dev.culvert.datasets.Tables;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.datasets.sql.SqlSession;
import dev.culvert.datasets.sql.protocol.Bounds;
import dev.culvert.datasets.sql.protocol.Outline;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.transforms.Basis;
import dev.culvert.store.transforms.Transforms;
import dev.culvert.store.types.Column;
import dev.culvert.worker.builds.BuildRun;
import dev.culvert.worker.builds.BuildRunner;
import dev.culvert.worker.builds.DefinitionChanged;
import dev.culvert.worker.builds.StopSignal;
import java.time.Duration;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Builds a transform: plan, compute in a confined process, compare and write, commit. */
public final class TransformRunner implements BuildRunner {
  private static final int SLOTS = 4;

  private final Database database;
  private final Datasets datasets;
  private final SqlProcesses processes;
  private final Limits limits;

  private record Computed(StagedWrite write, Outline outline) {}

  public TransformRunner(
      Database database, Datasets datasets, SqlProcesses processes, Limits limits) {
    this.database = database;
    this.datasets = datasets;
    this.processes = processes;
    this.limits = limits;
  }

  @Override
  public int slots() {
    return SLOTS;
  }

  @Override
  public void run(BuildRun run) {
    run.limitTime(
        Duration.ofSeconds(limits.get(Limit.TRANSFORM_SECONDS)),
        limits.exceeded(Limit.TRANSFORM_SECONDS, "the build's time in seconds").failure());
    run.phase("plan");
    Resource transform = run.target();
    Resource output =
        database
            .query(handle -> Lineage.output(handle, transform.rid()))
            .orElseThrow(DefinitionChanged::new);
    Plan plan;
    Computed computed;
    try (Tables tables = new Tables(database, datasets, run.stop()::check)) {
      plan = database.query(handle -> new Planner(handle, tables, run)).plan(run.build().full());
      computed = compute(run, plan, output);
    }
    try (StagedWrite write = computed.write()) {
      run.commit(
          handle -> {
            Transaction written = write.commit(handle, run.build().chainId(), run.build().rid());
            record(handle, transform, plan.basis().readingClock(computed.outline().readsClock()));
            return result(plan, computed.outline(), written);
          });
    }
  }

  @SuppressWarnings("try") // The registration is only there to be closed.
  private Computed compute(BuildRun run, Plan plan, Resource output) {
    run.phase("compute");
    try (SqlSession session = processes.open();
        StopSignal.Registration registration =
            run.stop().onStop(() -> session.stop(BuildQueue.CANCELLED))) {
      SqlSession.Result result = session.run(plan.query(), Bounds.ofBuild(limits));
      long rows = result.outline().rowsRead();
      long bytes = plan.query().tables().mapToLong(Table::bytes).sum();
      run.track(() -> rows, () -> bytes);
      WriteMode mode =
          switch (plan.kind()) {
            case FULL -> new WriteMode.ReplaceAll(List.of());
            case APPEND -> new WriteMode.Append();
            case MERGE ->
                new WriteMode.ReplaceKeys(
                    result.outline().key().stream().map(Column::name).toList(),
                    session.affectedKeys(result));
          };
      Write write =
          Write.of(mode)
              .allowingSchemaChanges(plan.kind() == Plan.Kind.FULL)
              .stoppedBy(run.stop()::check);
      return new Computed(datasets.stage(output.rid(), write, result.rows()), result.outline());
    } catch (CulvertException e) {
      // The definition was accepted; it is the inputs that no longer fit it.
      throw e.code() == ErrorCode.INVALID_DEFINITION
          ? new CulvertException(
              ErrorCode.TRANSFORM_FAILED, e.failure().message(), e.failure().hint(), e)
          : e;
    }
  }

  private static void record(Handle handle, Resource transform, Basis basis) {
    Transforms.built(handle, transform.rid(), basis);
    basis
        .inputs()
        .forEach(
            (alias, read) -> {
              if (!basis.definition().isSnapshot(alias)) {
                Datasets.pin(handle, read.datasetRid(), transform.rid(), read.sequence());
              }
            });
  }

  private static BuildResult result(Plan plan, Outline outline, Transaction written) {
    return new BuildResult(
        plan.kind() != Plan.Kind.FULL,
        outline.rowsRead(),
        written.rowsAdded(),
        written.rowsChanged(),
        written.rowsRemoved(),
        null,
        written.rid(),
        List.of(),
        plan.kind() == Plan.Kind.MERGE ? outline.affectedKeys() : null,
        plan.reason());
  }
}
