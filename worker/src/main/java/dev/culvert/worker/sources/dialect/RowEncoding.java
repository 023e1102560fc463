package dev.culvert.worker.sources.dialect;

import dev.culvert.datasets.rows.RowBatch;

/**
 * A way of writing a row as bytes that both a database and the worker know, so that a query's
 * result can be held against a dataset without being sent. Different rows give different bytes.
 */
public interface RowEncoding {
  /**
   * The texts that every database reads as the same time as the worker, as a regular expression.
   * Any other is hashed as some time far in the past that depends on it, so that it can only cause
   * a full read.
   */
  String YEAR_FIRST = "^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([ T][0-9]{1,2}:[0-9:.]+%s)? *$";

  /**
   * A query for one row: the number of the result's rows, and the sum of the first 8 bytes of each
   * one's SHA-256, as a big-endian number.
   */
  String digestQuery();

  /** Writes the bytes that the database hashes for this row of the dataset. */
  void encode(RowBatch batch, int row, RowHasher out);
}
