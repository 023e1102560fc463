package dev.culvert.datasets.transactions;

import dev.culvert.datasets.storage.Place;
import dev.culvert.store.types.Column;
import java.time.Instant;
import java.util.List;

/**
 * One committed write, and the dataset as it left it.
 *
 * @param sequence counts a dataset's transactions from 1, without gaps
 * @param rows how many rows the dataset holds at this transaction
 * @param primaryKey the columns known to be unique and not null at this transaction, or none
 * @param metadataFile the Iceberg metadata file, by its name in the dataset's directory
 * @param storage where the dataset is now
 * @param moved whether the paths inside its Iceberg files do not yet start with the storage's URI
 */
public record Transaction(
    String rid,
    String datasetRid,
    long sequence,
    Type type,
    Instant committedAt,
    long rowsAdded,
    long rowsChanged,
    long rowsRemoved,
    long rows,
    List<Column> columns,
    List<String> primaryKey,
    String metadataFile,
    Place storage,
    boolean moved) {

  /** What a transaction did to the rows before it. */
  public enum Type {
    /** Stated all the rows. */
    SNAPSHOT,
    /** Stated some rows, and changed or removed none. */
    APPEND,
    /** Stated some rows, and changed or removed others. */
    UPDATE
  }
}
