package dev.culvert.worker.imports;

import dev.culvert.datasets.StagedWrite;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.worker.sources.dialect.TablesRead;
import java.util.List;

/** A finished read, whose rows wait for the commit. Its warnings may still be added to. */
record StagedRead(
    ReadPlan plan, long rows, StagedWrite write, TablesRead tables, List<BuildWarning> warnings)
    implements AutoCloseable {

  /** The transaction that the commit would be. */
  Transaction outcome() {
    return write.outcome();
  }

  @Override
  public void close() {
    write.close();
  }
}
