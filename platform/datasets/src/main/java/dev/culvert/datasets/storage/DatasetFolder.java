package dev.culvert.datasets.storage;

import dev.culvert.store.names.Rids;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * One operation's use of a dataset's files, which lie at {@code
 * PLACE/ONTOLOGY/DATASET/FOLDER/FILE}. A file is known by its location, as Iceberg writes it. Only
 * the last two parts of a location are used to find the file, so one from before a move never leads
 * to the old place.
 */
public final class DatasetFolder implements FileIO {
  private static final long serialVersionUID = 1L;

  public static final String DATA = "data";
  public static final String CHANGES = "changes";
  public static final String METADATA = "metadata";

  private final String folder;
  private final String table;
  private final transient LocalFiles files;

  /** The local paths that it gives are good until it is closed. */
  public DatasetFolder(Volume volume, String datasetRid, Runnable checkpoint) {
    folder = folder(datasetRid);
    table = volume.place().uri() + "/" + folder;
    files = volume.open(checkpoint);
  }

  /** A dataset's folder, below its storage's root. */
  public static String folder(String datasetRid) {
    return Rids.ontologyOf(datasetRid).orElseThrow() + "/" + datasetRid;
  }

  /** A location without its table's: {@code FOLDER/FILE}. */
  public static String name(String location) {
    return location.substring(location.lastIndexOf('/', location.lastIndexOf('/') - 1) + 1);
  }

  /** The location of a file by its {@link #name}. */
  public String location(String name) {
    return table + "/" + name;
  }

  /** Where DuckDB reads the file. */
  public Path local(String location) {
    return local(List.of(location)).get(0);
  }

  public List<Path> local(Collection<String> locations) {
    return files.read(keys(locations));
  }

  /** As {@link #local}, for files that may be missing. */
  public List<Path> find(Collection<String> locations) {
    return files.find(keys(locations));
  }

  /** Where a new file is written, before it is {@linkplain #publish published}. */
  public Path create(String location) {
    return files.create(key(location));
  }

  /** Makes new files survive a loss of power, or of this machine if they belong in S3. */
  public void publish(Collection<String> locations) {
    files.publish(keys(locations));
  }

  /** Publishes a new file under another name, where no reader ever finds a part of it. */
  public void publishAs(String location, String otherLocation) {
    files.publishAs(key(location), key(otherLocation));
  }

  /** Takes back new files. */
  public void discard(Collection<String> locations) {
    files.discard(keys(locations));
  }

  @Override
  public InputFile newInputFile(String location) {
    return new IcebergFile(location, local(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new IcebergFile(location, create(location));
  }

  @Override
  public void deleteFile(String location) {
    discard(List.of(location));
  }

  @Override
  public void close() {
    files.close();
  }

  public String table() {
    return table;
  }

  private String key(String location) {
    return folder + "/" + name(location);
  }

  private List<String> keys(Collection<String> locations) {
    return locations.stream().map(this::key).toList();
  }
}
