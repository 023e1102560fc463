package dev.culvert.worker.imports;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.StagedWrite;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.builds.BuildRun;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.values.ValueLoss;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Reads a plan's rows from the source into a write of the dataset. */
final class ImportReader {
  private final BuildRun run;
  private final ImportJob job;
  private final ImportLimits limits;
  private final SourceSession session;
  private final Datasets datasets;
  private final boolean forced;

  /** {@code forced} lets the write remove any number of rows. */
  ImportReader(
      BuildRun run,
      ImportJob job,
      ImportLimits limits,
      SourceSession session,
      Datasets datasets,
      boolean forced) {
    this.run = run;
    this.job = job;
    this.limits = limits;
    this.session = session;
    this.datasets = datasets;
    this.forced = forced;
  }

  /** The dataset compares once it has the last row. The source's locks are not held for that. */
  StagedRead readAndHangUp(ReadPlan plan) {
    return read(plan, rows -> session.hangUp());
  }

  /** {@code atEnd} is told the number of rows as soon as the last has arrived. */
  StagedRead read(ReadPlan plan, LongConsumer atEnd) {
    run.phase("read");
    WatchedRead rows =
        new WatchedRead(
            session.read(plan.query()),
            plan,
            limits,
            count -> {
              atEnd.accept(count);
              run.phase("compare");
            });
    run.track(rows::rows, session::bytesRead);
    Write write =
        Write.of(plan.writeMode())
            .allowingSchemaChanges(job.definition().allowSchemaChanges())
            .removingAtMost(forced ? null : job.definition().maxRemovedPercent())
            .stoppedBy(run.stop()::check);
    try {
      StagedWrite staged = datasets.stage(job.datasetRid(), write, rows);
      return new StagedRead(plan, rows.rows(), staged, rows.tables(), warnings(rows));
    } catch (CulvertException e) {
      throw e.code() == ErrorCode.KEY_VIOLATION ? explain(e, plan, rows) : e;
    }
  }

  private List<BuildWarning> warnings(WatchedRead rows) {
    List<BuildWarning> warnings = new ArrayList<>(rows.losses());
    warnings.addAll(session.warnings());
    if (!rows.tables().rowSecurity().isEmpty()) {
      warnings.add(
          new BuildWarning(
              "ROW_LEVEL_SECURITY",
              null,
              0,
              "row-level security is on for %s, so only the rows that its policies show this account were read"
                  .formatted(String.join(", ", rows.tables().rowSecurity()))));
    }
    return warnings;
  }

  /** The source may know better than the dataset why a key is null or repeated. */
  private static CulvertException explain(CulvertException e, ReadPlan plan, WatchedRead rows) {
    for (BuildWarning loss : rows.losses()) {
      if (loss.code().equals(ValueLoss.Kind.ZERO_DATE.name())
          && plan.writeMode().primaryKey().contains(loss.column())) {
        return new CulvertException(
            e.code(),
            "the primaryKey's column \"%s\" holds the zero date 0000-00-00, which no date can stand for"
                .formatted(loss.column()),
            "Keep it with columnTypes {\"%s\": \"string\"}.".formatted(loss.column()));
      }
    }
    if (rows.tables().inherited().isEmpty()) {
      return e;
    }
    String parent = rows.tables().inherited().get(0);
    return new CulvertException(
        e.code(),
        "%s, and the query also reads the tables that inherit from %s"
            .formatted(e.getMessage(), parent),
        "Write FROM ONLY %s, or add tableoid::regclass to the query and the key. %s"
            .formatted(parent, e.failure().hint()));
  }
}
