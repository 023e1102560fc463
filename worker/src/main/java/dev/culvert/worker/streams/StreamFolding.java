package dev.culvert.worker.streams;

import com.google.common.collect.Iterators;
import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.StagedWrite;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.proto.wire.Backoff;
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
import dev.culvert.store.tasks.LeasedTask;
import dev.culvert.store.tasks.TaskLease;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;

/**
 * Keeps the datasets of streams up to date, apart from publishing, so that it delays no object. A
 * commit costs what changed since the last, unless a column must change its type.
 */
public final class StreamFolding {
  public static final Duration BETWEEN_COMMITS = Duration.ofSeconds(5);

  private static final int PAUSES_AFTER_FAILURES = 6;

  private final Database database;
  private final Datasets datasets;
  private final Limits limits;
  private final Duration pause;
  private final Backoff backoff;

  public StreamFolding(Database database, Datasets datasets, Limits limits, Duration pause) {
    this.database = database;
    this.datasets = datasets;
    this.limits = limits;
    this.pause = pause;
    backoff = new Backoff(pause, pause.multipliedBy(PAUSES_AFTER_FAILURES));
  }

  /** A task for each dataset that is behind its stream. */
  public List<LeasedTask> tasks() {
    return database.query(DatasetBacklog::datasetsBehind).stream()
        .map(rid -> new LeasedTask("fold " + rid, pause, backoff::delay, lease -> fold(lease, rid)))
        .toList();
  }

  private void fold(TaskLease lease, String datasetRid) {
    // Not the thread's own handle, into which the commit would nest.
    try (Handle reading = database.openHandle()) {
      reading.useTransaction(
          TransactionIsolationLevel.REPEATABLE_READ,
          snapshot ->
              DatasetBacklog.find(snapshot, datasetRid)
                  .ifPresent(due -> fold(lease, snapshot, due)));
    }
  }

  private void fold(TaskLease lease, Handle snapshot, Due due) {
    try {
      StreamRows.useIndexes(snapshot);
      commit(lease, snapshot, due);
    } catch (RuntimeException e) {
      CulvertException failure = Faults.explain(e);
      if (!failure.isRetryable()) {
        lease.checkRunning();
        lease.commitFailure(handle -> DatasetBacklog.failed(handle, due, failure.failure()));
      }
      throw e;
    }
  }

  private void commit(TaskLease lease, Handle snapshot, Due due) {
    Stream stream = due.stream();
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
    Write write = Write.of(mode).allowingSchemaChanges(true).stoppedBy(lease::checkRunning);
    try (StagedWrite staged =
        datasets.stage(due.datasetRid(), write, columns.rows(rows(snapshot, stream, whole)))) {
      lease.commit(
          handle -> {
            Transaction made = staged.commit(handle, Rids.newChain(stream.ontologyRid()), null);
            // The dataset may have been given to another producer meanwhile, and given back.
            if (made.sequence() != base.map(Transaction::sequence).orElse(0L) + 1) {
              throw givenUp("another producer has committed meanwhile");
            }
            if (!DatasetBacklog.committed(handle, due, columns.save())) {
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

  private static CulvertException givenUp(String why) {
    return CulvertException.retryable(ErrorCode.CANCELLED, why, "Nothing is lost.", null);
  }
}
