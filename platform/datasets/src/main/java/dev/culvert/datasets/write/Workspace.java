package dev.culvert.datasets.write;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.NewFiles;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.TableSchema;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;

/** What the steps of one write share. */
final class Workspace {
  private final Engine engine;
  private final DatasetFolder storage;
  private final NewFiles files;
  private final TableSchema schema;
  private final List<Field> primaryKey;
  private long widestRow;

  Workspace(
      Engine engine,
      DatasetFolder storage,
      NewFiles files,
      TableSchema schema,
      List<Field> primaryKey,
      long widestRow) {
    this.engine = engine;
    this.storage = storage;
    this.files = files;
    this.schema = schema;
    this.primaryKey = primaryKey;
    this.widestRow = widestRow;
  }

  Engine engine() {
    return engine;
  }

  DatasetFolder storage() {
    return storage;
  }

  NewFiles files() {
    return files;
  }

  /** The schema that the write leaves. */
  TableSchema schema() {
    return schema;
  }

  List<Field> primaryKey() {
    return primaryKey;
  }

  Scans scans() {
    return new Scans(storage, schema);
  }

  long widestRow() {
    return widestRow;
  }

  /** Takes note of how wide the batch's rows can be. */
  void measure(RowBatch batch) {
    long width = 0;
    for (int i = 0; i < batch.columns().size(); i++) {
      var vector = batch.column(i);
      int longest = vector.width();
      for (int row = 0; vector.width() == 0 && row < batch.rows(); row++) {
        longest = Math.max(longest, vector.length(row));
      }
      width += longest;
    }
    widestRow = Math.max(widestRow, Math.min(width, batch.bytes()));
  }

  /** Streams some fields of a query that {@link Scans} wrote. */
  RowStream stream(String rows, List<Field> fields) {
    return Scans.stream(engine, rows, fields, widestRow);
  }

  /** Hands over each batch of a source that has rows. The batch is then used again. */
  void forEachBatch(RowSource source, Consumer<RowBatch> action) {
    RowBatch batch = new RowBatch(source.columns());
    batch.takeTurns(engine.largeRowTurn());
    for (boolean more = true; more; ) {
      engine.checkpoint();
      more = batch.refill(source);
      if (batch.rows() > 0) {
        action.accept(batch);
      }
    }
    batch.clear();
  }

  /** Writes the rows as data files, and closes the stream. */
  List<DataFile> writeData(RowStream rows) {
    return write(rows, DataFileWriter.ofData(this));
  }

  /** Writes the rows as a transaction's record of what it removed, and closes the stream. */
  List<DataFile> writeRemoved(RowStream rows) {
    return write(rows, DataFileWriter.ofRemovedRows(this));
  }

  private List<DataFile> write(RowStream rows, DataFileWriter writer) {
    try (rows;
        writer) {
      forEachBatch(rows, writer::write);
      return writer.finish();
    }
  }
}
