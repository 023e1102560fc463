package dev.culvert.datasets.write;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.engine.ParquetWriter;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.FileMetrics;
import dev.culvert.datasets.table.KeyIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** Writes rows, in their order, to as many files as they need, each with its key index. */
final class DataFileWriter implements AutoCloseable {
  static final int FULL_ROWS = 1 << 20;
  static final long FULL_BYTES = 128L << 20;

  private final Workspace work;
  private final Supplier<String> names;
  private final List<Field> key;
  private final int[] keyPlaces;
  private final KeyIndex.Builder index = new KeyIndex.Builder();
  private final List<DataFile> written = new ArrayList<>();
  private @Nullable OpenFile open;
  private long rows;
  private boolean negativeZeros;

  private record OpenFile(String location, Path path, ParquetWriter parquet) {}

  private DataFileWriter(Workspace work, Supplier<String> names, List<Field> key) {
    this.work = work;
    this.names = names;
    this.key = key;
    this.keyPlaces = work.schema().places(key);
  }

  static DataFileWriter ofData(Workspace work) {
    return new DataFileWriter(work, work.files()::data, work.primaryKey());
  }

  static DataFileWriter ofRemovedRows(Workspace work) {
    return new DataFileWriter(work, work.files()::removedRows, List.of());
  }

  void write(RowBatch batch) {
    if (batch.rows() == 0) {
      return;
    }
    if (!negativeZeros && ParquetWriter.holdsNegativeZero(batch)) {
      finish();
      negativeZeros = true;
    }
    OpenFile file = open == null ? startFile() : open;
    file.parquet().write(batch);
    work.measure(batch);
    if (!key.isEmpty()) {
      index.add(batch, keyPlaces);
    }
    rows += batch.rows();
    if (rows >= FULL_ROWS || file.path().toFile().length() >= FULL_BYTES) {
      endFile(file);
    }
  }

  List<DataFile> finish() {
    if (open != null) {
      endFile(open);
    }
    return written;
  }

  @Override
  public void close() {
    OpenFile file = open;
    open = null;
    if (file != null) {
      file.parquet().close();
    }
  }

  private OpenFile startFile() {
    String location = names.get();
    Path path = work.storage().create(location);
    List<Field> fields = work.schema().fields();
    ParquetWriter parquet =
        new ParquetWriter(
            work.engine(),
            path,
            fields.stream().map(Field::stored).toList(),
            fields.stream().map(Field::id).toList(),
            negativeZeros);
    open = new OpenFile(location, path, parquet);
    rows = 0;
    index.clear();
    return open;
  }

  private void endFile(OpenFile file) {
    try {
      if (!key.isEmpty() && rows >= KeyIndex.MIN_ROWS) {
        String location = KeyIndex.location(file.location(), key);
        work.files().adopt(location);
        index.write(work.storage().create(location));
      }
      written.add(
          DataFiles.builder(PartitionSpec.unpartitioned())
              .withPath(file.location())
              .withFormat(FileFormat.PARQUET)
              .withMetrics(FileMetrics.of(work.schema(), rows, file.parquet().finish()))
              .withFileSizeInBytes(Files.size(file.path()))
              .build());
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
    close();
  }
}
