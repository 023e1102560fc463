package dev.culvert.datasets;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.TableFiles;
import dev.culvert.datasets.table.TableVersion;
import dev.culvert.store.types.Column;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows, read one data file after another. Only that file is fetched and held, so the
 * first rows come at once, and the table may be larger than the cache.
 */
final class FileByFile implements RowStream {
  private final Engine engine;
  private final Supplier<DatasetFolder> storages;
  private final TableVersion version;
  private final List<Field> fields;
  private final Iterator<DataFile> rest;
  private @Nullable DatasetFolder storage;
  private @Nullable RowStream rows;

  FileByFile(
      Engine engine, Supplier<DatasetFolder> storages, TableVersion version, List<Field> fields) {
    this.engine = engine;
    this.storages = storages;
    this.version = version;
    this.fields = fields;
    rest = version.layout().data().iterator();
  }

  @Override
  public List<Column> columns() {
    return fields.stream().map(Field::column).toList();
  }

  @Override
  public boolean fill(RowBatch batch) {
    while (batch.rows() == 0 && (rows != null || rest.hasNext())) {
      RowStream open = rows == null ? open(rest.next()) : rows;
      if (!open.fill(batch)) {
        rows = null;
        open.close();
      }
    }
    return rows != null || rest.hasNext();
  }

  @Override
  public void close() {
    try {
      if (rows != null) {
        rows.close();
      }
    } finally {
      if (storage != null) {
        storage.close();
      }
    }
  }

  /** The delete files are pinned anew before they are let go, and so are fetched once. */
  private RowStream open(DataFile file) {
    TableFiles layout = new TableFiles(List.of(file), version.layout().deletes());
    DatasetFolder next = storages.get();
    DatasetFolder last = storage;
    storage = next;
    try (last) {
      next.local(TableFiles.locations(layout.deletes()));
    }
    String live = new Scans(next, version.schema()).live(layout);
    rows = Scans.stream(engine, live, fields, version.widestRow());
    return rows;
  }
}
