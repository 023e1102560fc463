package dev.culvert.datasets.rows;

/** A source that holds something open. It may be closed before its last row. */
public interface RowStream extends RowSource, AutoCloseable {
  @Override
  void close();
}
