package dev.culvert.server.streams;

import com.google.common.collect.Iterators;
import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.StagedWrite;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Faults;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.names.Rids;
import dev.culvert.store.streams.DatasetBacklog;
import dev.culvert.store.streams.DatasetBacklog.Due;
import dev.culvert.store.streams.RowChange;
import dev.culvert.store.streams.Stream;
import dev.culvert.store.streams.StreamRows;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the datasets of streams up to date, apart from publishing, so that it delays no object. A
 * commit costs what changed since the last, unless a column must change its type.
 */
public final class StreamDatasets implements AutoCloseable {
  public static final Duration BETWEEN_COMMITS = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(StreamDatasets.class);
  private static final int PAUSES_AFTER_FAILURE = 6;

  private final Database database;
  private final Datasets datasets;
  private final Limits limits;
  private final Duration pause;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "stream-datasets"));

  public StreamDatasets(Database database, Datasets datasets, Limits limits, Duration pause) {
    this.database = database;
    this.datasets = datasets;
    this.limits = limits;
    this.pause = pause;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task catches and logs what goes wrong.
  public StreamDatasets start() {
    timer.scheduleWithFixedDelay(this::commitWhatIsDue, 1, 1, TimeUnit.SECONDS);
    return this;
  }

  void commitWhatIsDue() {
    try {
      database.query(DatasetBacklog::dueStreams).forEach(this::update);
    } catch (RuntimeException e) {
      CulvertException failure = Faults.explain(e);
      LOG.warn(
          "cannot update the datasets of streams: {}",
          failure.getMessage(),
          failure.isRetryable() ? null : e);
    }
  }

  private void update(Stream stream) {
    try (Handle reading = database.openHandle()) {
      reading.useTransaction(
          TransactionIsolationLevel.REPEATABLE_READ,
          snapshot ->
              DatasetBacklog.claim(snapshot, stream)
                  .ifPresent(due -> update(snapshot, stream, due)));
    }
  }

  private void update(Handle snapshot, Stream stream, Due due) {
    try {
      StreamRows.useIndexes(snapshot);
      commit(snapshot, stream, due);
    } catch (RuntimeException e) {
      CulvertException failure = Faults.explain(e);
      if (failure.isRetryable() || timer.isShutdown()) {
        return;
      }
      LOG.warn("cannot commit the dataset of {}", stream.resource().described(), e);
      Duration longer = pause.multipliedBy(PAUSES_AFTER_FAILURE);
      database.useTransaction(
          handle -> DatasetBacklog.failed(handle, stream, due, failure.failure(), longer));
    }
  }

  private void commit(Handle snapshot, Stream stream, Due due) {
    Optional<Transaction> base = Datasets.latest(snapshot, due.datasetRid());
    StreamColumns columns = new StreamColumns(stream.key(), due.fields(), limits);
    boolean afresh = due.fields() == null;
    rows(snapshot, stream, afresh).forEachRemaining(columns::widenFor);
    if (!afresh) {
      DatasetBacklog.deletedRows(snapshot, stream).forEachRemaining(columns::widenForKeyOf);
    }
    boolean sameColumns =
        columns.columns().equals(base.map(Transaction::columns).orElse(List.of()));
    boolean whole = afresh || !sameColumns;
    WriteMode mode =
        whole
            ? new WriteMode.ReplaceAll(columns.primaryKey())
            : new WriteMode.Upsert(
                columns.primaryKey(), columns.keys(DatasetBacklog.deletedRows(snapshot, stream)));
    Write write = Write.of(mode).allowingSchemaChanges(true).stoppedBy(this::checkRunning);
    try (StagedWrite staged =
        datasets.stage(due.datasetRid(), write, columns.rows(rows(snapshot, stream, whole)))) {
      database.useTransaction(
          handle -> {
            Transaction made = staged.commit(handle, Rids.newChain(stream.ontologyRid()), null);
            // The claim ends with the snapshot's session, and these rows may be older by now than
            // what the next server has committed.
            if (made.sequence() != base.map(Transaction::sequence).orElse(0L) + 1) {
              throw givenUp("another server has committed meanwhile");
            }
            if (!DatasetBacklog.committed(handle, stream, due, columns.save(), pause)) {
              throw givenUp("the stream has another dataset now");
            }
          });
    }
  }

  private static Iterator<byte[]> rows(Handle snapshot, Stream stream, boolean all) {
    return Iterators.transform(
        all
            ? StreamRows.iterate(snapshot, stream.rid())
            : DatasetBacklog.changedRows(snapshot, stream),
        RowChange::json);
  }

  private void checkRunning() {
    if (timer.isShutdown()) {
      throw givenUp("the server is stopping");
    }
  }

  private static CulvertException givenUp(String why) {
    return CulvertException.retryable(ErrorCode.CANCELLED, why, "Nothing is lost.", null);
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
