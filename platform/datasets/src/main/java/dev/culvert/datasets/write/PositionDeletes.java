package dev.culvert.datasets.write;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.TableFiles;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;

/** Writes Iceberg's position delete files. */
public final class PositionDeletes {
  private PositionDeletes() {}

  /** One file that deletes the rows whose ids the query gives; none if it gives none. */
  static List<DeleteFile> write(Workspace work, TableFiles layout, String ids) {
    String location = work.files().positionDeletes();
    String positions =
        "SELECT file_path, id & 4294967295 AS pos FROM (%s) JOIN %s ON place = id >> 32"
            .formatted(ids, Scans.places(layout));
    long rows = copy(work.engine(), positions, work.storage().create(location));
    return rows == 0 ? List.of() : List.of(describe(work.storage(), location, rows));
  }

  /** Writes a file that deletes the same rows as another, from data files that have moved. */
  public static void rewrite(Engine engine, DatasetFolder storage, String from, String to) {
    String positions =
        "SELECT %s || regexp_extract(file_path, '[^/]+/[^/]+$') AS file_path, pos FROM %s"
            .formatted(
                Sql.literal(storage.location("")), Sql.readParquet(storage.local(List.of(from))));
    copy(engine, positions, storage.create(to));
  }

  public static DeleteFile describe(DatasetFolder storage, String location, long rows) {
    return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
        .ofPositionDeletes()
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withRecordCount(rows)
        .withFileSizeInBytes(storage.newInputFile(location).getLength())
        .build();
  }

  private static long copy(Engine engine, String positions, Path file) {
    return engine
        .query(
            """
            COPY (FROM (%s) ORDER BY file_path, pos)
            TO %s (FORMAT parquet, FIELD_IDS {file_path: %s, pos: %s}, USE_TMP_FILE false,
                   WRITE_BLOOM_FILTER false, RETURN_FILES)
            """
                .formatted(
                    positions,
                    Sql.literal(file),
                    MetadataColumns.DELETE_FILE_PATH.fieldId(),
                    MetadataColumns.DELETE_FILE_POS.fieldId()),
            row -> row.getLong(1))
        .get(0);
  }
}
