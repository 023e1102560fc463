package dev.culvert.datasets;

import dev.culvert.datasets.rows.RowStream;
import java.util.List;

/**
 * The net change between two transactions: take the {@link #removed} rows from the earlier, put the
 * {@link #added} rows in, and you have the later. A changed row is in both, as it was and as it is.
 * A row that came and went in between, or changed and changed back, is in neither.
 *
 * <p>Rows are compared whole, so over some of the columns a removed and an added row may look the
 * same.
 */
public interface Changes extends AutoCloseable {
  /** Streams these columns of the rows that went. Close it before opening the other stream. */
  RowStream removed(List<String> columns);

  /** Streams these columns of the rows that came. */
  RowStream added(List<String> columns);

  @Override
  void close();
}
