package dev.culvert.worker.imports;

import dev.culvert.datasets.Transaction;
import dev.culvert.datasets.WriteMode;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.store.connectivity.AppendState;
import dev.culvert.store.connectivity.AppendStates;
import dev.culvert.store.connectivity.CursorColumn;
import dev.culvert.store.connectivity.Incremental;
import dev.culvert.store.connectivity.ResultColumns;
import dev.culvert.store.types.Column;
import dev.culvert.worker.sources.Cursor;
import dev.culvert.worker.sources.SourceColumn;
import dev.culvert.worker.sources.SourceQuery;
import dev.culvert.worker.sources.SourceSession;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;

/** Reads past the watermark less the lookback, or starts over from the initial value. */
final class AppendPlan implements ReadPlan {
  private final ImportJob job;
  private final AppendState.Basis basis;
  private final List<String> key;
  private final CursorColumn cursor;
  private final SourceColumn sourceColumn;
  private final AppendStart start;
  private final Watermark watermark;
  private final SourceQuery query;

  AppendPlan(ImportJob job, Incremental settings, SourceSession session) {
    this.job = job;
    List<SourceColumn> described =
        session.describe(query(job, Cursor.parse(settings.initialValue().toString())));
    List<Column> columns = described.stream().map(SourceColumn::column).toList();
    ResultColumns result = new ResultColumns(columns, job.held());
    basis = job.basis(settings, columns);
    key = result.primaryKey(job.definition());
    cursor = result.cursor(settings);
    sourceColumn = described.get(columns.indexOf(cursor.column()));

    Positions positions = new Positions(cursor, sourceColumn.rowVersion());
    BigDecimal ceiling = positions.ceiling(session::clock, settings.zoneId());
    start = AppendStart.of(job.state(), basis, job.build().full(), cursor, ceiling);
    BigDecimal last = start instanceof AppendStart.Resume resume ? resume.watermark() : null;
    watermark = new Watermark(cursor.column(), last, ceiling);
    query = query(job, positions.cursor(cursor.bound(last)));
  }

  @Override
  public SourceQuery query() {
    return query;
  }

  @Override
  public WriteMode writeMode() {
    boolean mayRemove = job.build().full() || !job.definition().keepsHistory();
    if (start instanceof AppendStart.Over && mayRemove) {
      return new WriteMode.ReplaceAll(key);
    }
    return key.isEmpty()
        ? new WriteMode.InsertOnly(cursor.column().name())
        : new WriteMode.Upsert(key);
  }

  @Override
  public void observe(RowBatch batch) {
    watermark.observe(batch);
  }

  @Override
  public void advance(Handle handle, Instant now) {
    AppendStates.Step step =
        new AppendStates.Step(
            basis, watermark.position(), start instanceof AppendStart.Over, !job.build().full());
    AppendStates.advance(handle, job.build().targetRid(), step, now);
  }

  @Override
  public BuildResult result(long rowsRead, Transaction transaction, List<BuildWarning> losses) {
    List<BuildWarning> warnings = new ArrayList<>(losses);
    if (leavesNullsOut()) {
      String name = sourceColumn.name();
      warnings.add(
          new BuildWarning(
              "NULLABLE_CURSOR",
              name,
              0,
              "the source allows nulls in \"%s\"; such rows arrive only if the query says OR %s IS NULL"
                  .formatted(name, name)));
    }
    return new BuildResult(
        start instanceof AppendStart.Resume,
        rowsRead,
        transaction.rowsAdded(),
        transaction.rowsChanged(),
        transaction.rowsRemoved(),
        watermark.json(),
        transaction.rid(),
        warnings,
        null,
        start instanceof AppendStart.Over over ? over.reason() : null);
  }

  /** Said once for each definition, and not to those who have already dealt with it. */
  private boolean leavesNullsOut() {
    boolean first = job.state().filter(state -> state.basis().equals(basis)).isEmpty();
    Pattern asksForNulls =
        Pattern.compile("(?iu)" + Pattern.quote(sourceColumn.name()) + "[\"`\\]]?\\s+IS\\s+NULL");
    return first
        && sourceColumn.nullable()
        && !watermark.sawNull()
        && !asksForNulls.matcher(job.definition().query()).find();
  }

  private static SourceQuery query(ImportJob job, Cursor cursor) {
    return new SourceQuery(job.definition().query(), cursor, job.definition().columnTypes());
  }
}
