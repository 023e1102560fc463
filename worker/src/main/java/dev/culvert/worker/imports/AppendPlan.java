package dev.culvert.worker.imports;

import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.store.connectivity.AppendState;
import dev.culvert.store.connectivity.AppendStates;
import dev.culvert.store.connectivity.ResultDigest;
import dev.culvert.store.connectivity.Verification;
import dev.culvert.store.types.Column;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.values.SourceColumn;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Reads past the watermark less the lookback, or starts over from the initial value. */
final class AppendPlan implements ReadPlan {
  private final ImportJob job;
  private final AppendQuery query;
  private final AppendState.Basis basis;
  private final AppendStart start;
  private final Watermark watermark;
  private final RowSample sample;
  private final List<BuildWarning> warnings = new ArrayList<>();

  /** In a repair, the greatest value among the rows that the read before it passed over. */
  private final @Nullable Watermark passedOver;

  private Verification verification;
  private boolean ignoresOutlier;

  private AppendPlan(
      ImportJob job,
      AppendQuery query,
      AppendStart start,
      Verification verification,
      @Nullable BigDecimal earlierBound) {
    this.job = job;
    this.query = query;
    this.start = start;
    this.verification = verification;
    basis = job.basis(query.settings(), query.columns());
    Column column = query.cursor().column();
    BigDecimal ceiling = query.ceiling() == null ? verification.ceiling() : query.ceiling();
    watermark = new Watermark(column, last(), ceiling);
    passedOver = earlierBound == null ? null : new Watermark(column, null, earlierBound);
    sample = newSample();
  }

  static AppendPlan of(ImportJob job, AppendQuery query) {
    AppendState.Basis basis = job.basis(query.settings(), query.columns());
    AppendStart start =
        AppendStart.of(job.state(), basis, job.build().full(), query.cursor(), query.ceiling());
    // A read of recent rows cannot see the loss, and would end the hold as if the rows were back.
    if (start instanceof AppendStart.Resume
        && job.hold().isPresent()
        && !job.definition().keepsHistory()) {
      start = new AppendStart.Over("a loss of rows is held");
    }
    Verification known =
        job.stateUnder(basis).map(AppendState::verification).orElse(Verification.NONE);
    if (start instanceof AppendStart.Over) {
      known = known.withCeiling(null);
    }
    return new AppendPlan(
        job, query, start, job.build().full() ? known.withPurged(ResultDigest.EMPTY) : known, null);
  }

  /** The plan that follows this one when its check fails. */
  AppendPlan repairing() {
    AppendStart over = new AppendStart.Over("the dataset differed from the source");
    BigDecimal bound = query.cursor().bound(last()).subtract(BigDecimal.ONE);
    return new AppendPlan(job, query, over, verification, query.ceiling() == null ? bound : null);
  }

  @Override
  public SourceQuery query() {
    return query.from(query.cursor().bound(last()));
  }

  SourceQuery whole() {
    return query.from(query.cursor().initial());
  }

  @Override
  public WriteMode writeMode() {
    boolean mayRemove = job.build().full() || !job.definition().keepsHistory();
    if (start instanceof AppendStart.Over && mayRemove) {
      return new WriteMode.ReplaceAll(query.key());
    }
    return query.key().isEmpty()
        ? new WriteMode.InsertOnly(query.cursor().column().name())
        : new WriteMode.Upsert(query.key());
  }

  boolean verifies() {
    return query.settings().verify();
  }

  boolean resumes() {
    return start instanceof AppendStart.Resume;
  }

  /** Whether no build has committed under this definition and these columns. */
  boolean isFirst() {
    return job.stateUnder(basis).isEmpty();
  }

  /** The columns that a check compares. Without a key it only counts. */
  List<Column> hashed() {
    return query.columns().stream()
        .filter(column -> !query.key().isEmpty())
        .filter(column -> !verification.volatileColumns().contains(column.name()))
        .toList();
  }

  Verification verification() {
    return verification;
  }

  void record(Verification found) {
    verification = found;
  }

  RowSample sample() {
    return sample;
  }

  RowSample newSample() {
    return new RowSample(query.columns(), query.key());
  }

  /** After a repair: keeps values far above all the rest from hiding the rows that follow. */
  void ignoreOutlier() {
    if (passedOver != null && watermark.isFarAbove(passedOver)) {
      ignoresOutlier = true;
      verification = verification.withCeiling(passedOver.ceiling());
    }
  }

  void leavesOut(long rows) {
    if (rows > 0) {
      String name = query.cursorColumn().name();
      warnings.add(
          new BuildWarning(
              "BELOW_INITIAL_VALUE",
              name,
              rows,
              "the query never selects %s of the source's rows, whose \"%s\" is not past initialValue (as a zero date or a placeholder may be); to import them, lower initialValue or select them with OR"
                  .formatted(rows, name)));
    }
  }

  @Override
  public void observe(RowBatch batch) {
    watermark.observe(batch);
    if (passedOver != null) {
      passedOver.observe(batch);
    }
    if (!resumes() && batch.columns().equals(query.columns())) {
      sample.observe(batch);
    }
  }

  @Override
  public void advance(Handle handle, Instant now) {
    AppendStates.Step step =
        new AppendStates.Step(
            basis, reached().position(), !resumes(), !job.build().full(), verification);
    AppendStates.advance(handle, job.build().targetRid(), step, now);
  }

  @Override
  public BuildResult result(long rowsRead, Transaction transaction, List<BuildWarning> ofRead) {
    List<BuildWarning> all = new ArrayList<>(ofRead);
    if (leavesNullsOut()) {
      String name = query.cursorColumn().name();
      all.add(
          new BuildWarning(
              "NULLABLE_CURSOR",
              name,
              0,
              "the source allows nulls in \"%s\"; such rows arrive only if the query says OR %s IS NULL"
                  .formatted(name, name)));
    }
    all.addAll(warnings);
    return new BuildResult(
        resumes(),
        rowsRead,
        transaction.rowsAdded(),
        transaction.rowsChanged(),
        transaction.rowsRemoved(),
        reached().json(),
        transaction.rid(),
        all,
        null,
        start instanceof AppendStart.Over over ? over.reason() : null);
  }

  private @Nullable BigDecimal last() {
    return start instanceof AppendStart.Resume resume ? resume.watermark() : null;
  }

  private Watermark reached() {
    return ignoresOutlier && passedOver != null ? passedOver : watermark;
  }

  /** Said once for each definition, and not to those who have already dealt with it. */
  private boolean leavesNullsOut() {
    SourceColumn column = query.cursorColumn();
    Pattern asksForNulls =
        Pattern.compile("(?iu)" + Pattern.quote(column.name()) + "[\"`\\]]?\\s+IS\\s+NULL");
    return isFirst()
        && column.nullable()
        && !watermark.sawNull()
        && !asksForNulls.matcher(job.definition().query()).find();
  }
}
