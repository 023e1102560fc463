package dev.culvert.datasets.table;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * A table as one metadata file describes it.
 *
 * @param files every file that reading it takes, the metadata file included
 */
public record TableVersion(
    String location,
    TableMetadata metadata,
    TableSchema schema,
    TableFiles layout,
    Set<String> files) {

  static final String FORMAT = "culvert.format-version";
  static final int FORMAT_VERSION = 1;
  static final String WIDEST_ROW = "culvert.widest-row-bytes";

  public static TableVersion load(DatasetFolder storage, String location) {
    try {
      return of(storage, location, TableMetadataParser.read(storage, location));
    } catch (NotFoundException e) {
      throw EngineFailures.explain(new IOException(e.getMessage(), e));
    }
  }

  static TableVersion of(DatasetFolder storage, String location, TableMetadata metadata) {
    if (metadata.propertyAsInt(FORMAT, 0) != FORMAT_VERSION) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the dataset was written by a newer version of Culvert",
          "Run that version or a later one.");
    }
    List<DataFile> data = new ArrayList<>();
    List<DeleteFile> deletes = new ArrayList<>();
    Set<String> files = new HashSet<>(List.of(location));
    Snapshot snapshot = metadata.currentSnapshot();
    if (snapshot != null) {
      files.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(storage)) {
        files.add(manifest.path());
        if (manifest.content() == ManifestContent.DATA) {
          addAll(ManifestFiles.read(manifest, storage, metadata.specsById()), data);
        } else {
          addAll(
              ManifestFiles.readDeleteManifest(manifest, storage, metadata.specsById()), deletes);
        }
      }
    }
    // Names sort in the order of writing, which is the order that the source gave.
    data.sort(Comparator.comparing(file -> DatasetFolder.name(file.location())));
    files.addAll(TableFiles.locations(data));
    files.addAll(TableFiles.locations(deletes));
    TableSchema schema = TableSchema.of(metadata.schema(), metadata.lastColumnId());
    return new TableVersion(location, metadata, schema, new TableFiles(data, deletes), files);
  }

  /** No row that the table has ever held took more bytes. */
  public long widestRow() {
    return metadata.propertyAsLong(WIDEST_ROW, 0);
  }

  private static <F extends ContentFile<F>> void addAll(ManifestReader<F> manifest, List<F> files) {
    try (manifest) {
      manifest.forEach(files::add);
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }
}
