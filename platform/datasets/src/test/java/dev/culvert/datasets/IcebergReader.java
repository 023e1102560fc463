package dev.culvert.datasets;

import static java.util.stream.Collectors.joining;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.transactions.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Reads a dataset as another engine does: by Iceberg's own scan planning, and by field ids. */
final class IcebergReader {
  private IcebergReader() {}

  static Table table(TestDataset dataset, Transaction at) {
    String location = dataset.datasets.metadataLocation(at);
    return table(location);
  }

  private static Table table(String location) {
    return new BaseTable(new StaticTableOperations(location, new AsNamed()), "test", report -> {});
  }

  /** Goes wherever a path leads, unlike Culvert's own. */
  private static final class AsNamed implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput(TestS3.path(location).toFile());
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }
  }

  static List<String> read(TestDataset dataset, Transaction at) {
    return read(dataset.datasets, at);
  }

  static List<String> read(Datasets datasets, Transaction at) {
    Table table = table(datasets.metadataLocation(at));
    List<String> lines = new ArrayList<>();
    try (Engine engine = new Engine(datasets.scratch(), () -> {})) {
      for (FileScanTask task : table.newScan().planFiles()) {
        String file = task.file().location();
        String select =
            table.schema().columns().stream()
                .map(column -> nameOf(engine, file, column.fieldId()))
                .collect(joining(", "));
        StringBuilder sql = new StringBuilder("SELECT " + select + scan(file) + " WHERE true");
        for (DeleteFile deletes : task.deletes()) {
          sql.append(
              " AND file_row_number NOT IN (SELECT %s %s WHERE %s = %s)"
                  .formatted(
                      nameOf(engine, deletes.location(), 2147483545),
                      scan(deletes.location()),
                      nameOf(engine, deletes.location(), 2147483546),
                      Sql.literal(file)));
        }
        lines.addAll(TestDataset.lines(engine.stream(sql.toString(), at.columns(), 0)));
      }
    }
    lines.sort(null);
    return lines;
  }

  private static String scan(String file) {
    return " FROM " + Sql.readParquet(List.of(TestS3.path(file)));
  }

  private static String nameOf(Engine engine, String file, int fieldId) {
    String schema = "parquet_schema(" + Sql.literal(TestS3.path(file)) + ")";
    return engine
        .query("SELECT name FROM " + schema + " WHERE field_id = " + fieldId, r -> r.getString(1))
        .get(0);
  }
}
