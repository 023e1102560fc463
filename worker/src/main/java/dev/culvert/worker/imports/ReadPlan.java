package dev.culvert.worker.imports;

import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.worker.sources.session.SourceQuery;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** All in which a SNAPSHOT build and an APPEND build differ. */
sealed interface ReadPlan permits SnapshotPlan, AppendPlan {
  SourceQuery query();

  WriteMode writeMode();

  /** Sees each batch on its way to the dataset. */
  void observe(RowBatch batch);

  /** Records where the next build starts, in the transaction that commits this one. */
  void advance(Handle handle, Instant now);

  BuildResult result(long rowsRead, Transaction transaction, List<BuildWarning> warnings);
}
