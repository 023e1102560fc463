package dev.culvert.datasets.table;

import com.google.common.util.concurrent.MoreExecutors;
import dev.culvert.datasets.storage.DatasetFolder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Writes the Iceberg metadata of a table's next version. Iceberg commits to this object alone; the
 * version counts once PostgreSQL points to it.
 *
 * <p>A metadata file holds one snapshot. Each kept transaction has its own file, so a commit costs
 * the same however long the history is.
 */
public final class NextVersion implements TableOperations {
  private static final Map<String, String> PROPERTIES =
      Map.of(
          TableProperties.FORMAT_VERSION, "2",
          TableProperties.MANIFEST_MIN_MERGE_COUNT, "2",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1",
          TableProperties.PARQUET_COMPRESSION, "snappy",
          // Other engines must not delete what they take for orphans, such as kept transactions.
          TableProperties.GC_ENABLED, "false",
          TableVersion.FORMAT, Integer.toString(TableVersion.FORMAT_VERSION));

  private final DatasetFolder storage;
  private final NewFiles files;
  private TableMetadata metadata;

  private NextVersion(DatasetFolder storage, NewFiles files, TableMetadata metadata) {
    this.storage = storage;
    this.files = files;
    this.metadata = metadata;
  }

  public static TableVersion write(
      DatasetFolder storage,
      NewFiles files,
      @Nullable TableVersion base,
      TableSchema schema,
      TableFiles layout,
      long widestRow) {
    return base == null
        ? write(storage, files, empty(storage, schema), TableFiles.EMPTY, schema, layout, widestRow)
        : write(storage, files, base.metadata(), base.layout(), schema, layout, widestRow);
  }

  /** The same table with the same rows, in which every path names the place where it is now. */
  public static TableVersion moved(
      DatasetFolder storage, NewFiles files, TableVersion old, List<DeleteFile> deletes) {
    List<DataFile> data =
        old.layout().data().stream()
            .map(
                file ->
                    DataFiles.builder(PartitionSpec.unpartitioned())
                        .copy(file)
                        .withPath(storage.location(DatasetFolder.name(file.location())))
                        .build())
            .toList();
    TableMetadata start =
        TableMetadata.buildFrom(empty(storage, old.schema()))
            .assignUUID(old.metadata().uuid())
            .build();
    TableFiles layout = new TableFiles(data, deletes);
    return write(storage, files, start, TableFiles.EMPTY, old.schema(), layout, old.widestRow());
  }

  private static TableMetadata empty(DatasetFolder storage, TableSchema schema) {
    return TableMetadata.newTableMetadata(
        schema.toIceberg(), PartitionSpec.unpartitioned(), storage.table(), PROPERTIES);
  }

  private static TableVersion write(
      DatasetFolder storage,
      NewFiles files,
      TableMetadata start,
      TableFiles before,
      TableSchema schema,
      TableFiles layout,
      long widestRow) {
    NextVersion next =
        new NextVersion(
            storage,
            files,
            TableMetadata.buildFrom(start)
                .setCurrentSchema(schema.toIceberg(), schema.lastId())
                .setLocation(storage.table())
                .setProperties(Map.of(TableVersion.WIDEST_ROW, Long.toString(widestRow)))
                .build());
    next.commitSnapshot(before, layout);
    long current = next.metadata.currentSnapshot().snapshotId();
    TableMetadata done = next.metadata.removeSnapshotsIf(old -> old.snapshotId() != current);
    String location = files.metadata("table.metadata.json");
    TableMetadataParser.write(done, storage.newOutputFile(location));
    return TableVersion.of(storage, location, done);
  }

  private void commitSnapshot(TableFiles before, TableFiles after) {
    RowDelta delta = new BaseTable(this, storage.table(), report -> {}).newRowDelta();
    onlyIn(after.data(), before.data()).forEach(delta::addRows);
    onlyIn(before.data(), after.data()).forEach(delta::removeRows);
    onlyIn(after.deletes(), before.deletes()).forEach(delta::addDeletes);
    onlyIn(before.deletes(), after.deletes()).forEach(delta::removeDeletes);
    delta.scanManifestsWith(MoreExecutors.newDirectExecutorService()).commit();
  }

  private static <F extends ContentFile<F>> List<F> onlyIn(List<F> these, List<F> others) {
    Set<String> excluded = new HashSet<>(TableFiles.locations(others));
    return these.stream().filter(file -> !excluded.contains(file.location())).toList();
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    metadata = updated;
  }

  @Override
  public FileIO io() {
    return storage;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return files.metadata(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(storage.table(), metadata.properties());
  }
}
