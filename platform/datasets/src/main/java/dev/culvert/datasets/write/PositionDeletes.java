package dev.culvert.datasets.write;

import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.table.Layout;
import dev.culvert.datasets.table.Scans;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;

/** Writes Iceberg's position delete files. */
final class PositionDeletes {
  private PositionDeletes() {}

  /** One file that deletes the rows whose ids the query gives; none if it gives none. */
  static List<DeleteFile> write(Workspace work, Layout layout, String ids) {
    String location = work.files().positionDeletes();
    long rows =
        work.engine()
            .query(
                """
                COPY (SELECT file_path, id & 4294967295 AS pos
                      FROM (%s) JOIN %s ON place = id >> 32 ORDER BY file_path, pos)
                TO %s (FORMAT parquet, FIELD_IDS {file_path: %s, pos: %s}, USE_TMP_FILE false,
                       WRITE_BLOOM_FILTER false, RETURN_FILES)
                """
                    .formatted(
                        ids,
                        Scans.places(layout),
                        Sql.literal(work.storage().local(location)),
                        MetadataColumns.DELETE_FILE_PATH.fieldId(),
                        MetadataColumns.DELETE_FILE_POS.fieldId()),
                row -> row.getLong(1))
            .get(0);
    if (rows == 0) {
      return List.of();
    }
    return List.of(
        FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
            .ofPositionDeletes()
            .withPath(location)
            .withFormat(FileFormat.PARQUET)
            .withRecordCount(rows)
            .withFileSizeInBytes(work.storage().newInputFile(location).getLength())
            .build());
  }
}
