package dev.culvert.datasets;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.store.types.Column;
import java.io.IOException;
import java.util.List;

/** Rows whose number was recorded when they were written. A read that finds another one fails. */
final class CountedRows implements RowStream {
  private final RowStream rows;
  private final long expected;
  private final Runnable afterClose;
  private long seen;

  CountedRows(RowStream rows, long expected, Runnable afterClose) {
    this.rows = rows;
    this.expected = expected;
    this.afterClose = afterClose;
  }

  @Override
  public List<Column> columns() {
    return rows.columns();
  }

  @Override
  public boolean fill(RowBatch batch) {
    boolean more = rows.fill(batch);
    seen += batch.rows();
    if (!more && seen != expected) {
      throw EngineFailures.explain(
          new IOException("they hold " + seen + " rows where " + expected + " were written"));
    }
    return more;
  }

  @Override
  public void close() {
    try {
      rows.close();
    } finally {
      afterClose.run();
    }
  }
}
