package dev.culvert.datasets.sql.protocol;

import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;

/**
 * How large a result may be. The confined process checks it, as a row that has reached the platform
 * is in its heap already.
 *
 * @param rowBytes of the strings and binaries in one row
 */
public record Bounds(long rows, Failure tooManyRows, long rowBytes, Failure rowTooLarge) {
  public static Bounds ofBuild(Limits limits) {
    return of(
        limits,
        Limit.TRANSFORM_ROWS,
        limits.get(Limit.TRANSFORM_MEMORY_BYTES) / 10,
        limits.exceeded(
            Limit.TRANSFORM_MEMORY_BYTES, "ten times the size in bytes of a row of the result"));
  }

  public static Bounds ofRequest(Limits limits) {
    return of(
        limits,
        Limit.SQL_ROWS,
        limits.get(Limit.SQL_REPLY_BYTES),
        limits.exceeded(Limit.SQL_REPLY_BYTES, "the size in bytes of a row of the result"));
  }

  /** {@code rowsSoFar} includes the batch's. */
  public void check(RowBatch batch, long rowsSoFar) {
    if (rowsSoFar > rows) {
      throw new CulvertException(tooManyRows, false, null);
    }
    if (batch.bytes() <= rowBytes) {
      return;
    }
    for (int row = 0; row < batch.rows(); row++) {
      long bytes = 0;
      for (int i = 0; i < batch.columns().size(); i++) {
        ColumnVector vector = batch.column(i);
        bytes += vector.width() == 0 ? vector.length(row) : 0;
      }
      if (bytes > rowBytes) {
        throw new CulvertException(rowTooLarge, false, null);
      }
    }
  }

  private static Bounds of(Limits limits, Limit rows, long rowBytes, CulvertException tooLarge) {
    Failure tooMany = limits.exceeded(rows, "the number of rows in the result").failure();
    return new Bounds(limits.get(rows), tooMany, rowBytes, tooLarge.failure());
  }
}
