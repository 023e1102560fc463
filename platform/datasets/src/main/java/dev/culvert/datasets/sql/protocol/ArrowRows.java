package dev.culvert.datasets.sql.protocol;

import dev.culvert.datasets.rows.ArrowBatches;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.store.types.Column;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The rows of Arrow batches that are loaded one after the other into the same vectors. */
public final class ArrowRows implements RowSource {
  private final List<Column> columns;
  private final VectorSchemaRoot vectors;
  private final BooleanSupplier loadNext;
  private int taken;

  /** {@code loadNext} returns false after the last batch. */
  public ArrowRows(List<Column> columns, VectorSchemaRoot vectors, BooleanSupplier loadNext) {
    this.columns = columns;
    this.vectors = vectors;
    this.loadNext = loadNext;
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public boolean fill(RowBatch batch) {
    while (!batch.isFull()) {
      if (taken < vectors.getRowCount()) {
        taken += ArrowBatches.fromArrow(vectors, taken, batch);
      } else if (loadNext.getAsBoolean()) {
        taken = 0;
      } else {
        return false;
      }
    }
    return true;
  }
}
