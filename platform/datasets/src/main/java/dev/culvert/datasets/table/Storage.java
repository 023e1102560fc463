package dev.culvert.datasets.table;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.store.resources.Rids;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Where datasets' files live: {@code ROOT/ONTOLOGY/DATASET/FOLDER/FILE}. A file is known by its
 * location, as Iceberg writes it. Only the last four parts of a location are used to find the file,
 * so the root may be moved.
 */
public final class Storage implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final int DEPTH = 4;
  static final String DATA = "data";
  static final String CHANGES = "changes";
  static final String METADATA = "metadata";
  static final List<String> FOLDERS = List.of(DATA, CHANGES, METADATA);

  private final transient Path root;

  /** A file that a listing found. */
  public record Listed(String location, Instant modified) {}

  public Storage(Path root) {
    this.root = root.toAbsolutePath().normalize();
  }

  /** The location of a file by its {@link #name}. */
  public String location(String datasetRid, String name) {
    return table(datasetRid).resolve(name).toString();
  }

  /** A location without its table's: {@code FOLDER/FILE}. */
  public static String name(String location) {
    return location.substring(location.lastIndexOf('/', location.lastIndexOf('/') - 1) + 1);
  }

  /** Where DuckDB reads the file, or writes it before it is {@linkplain #publish published}. */
  public Path local(String location) {
    int start = location.length();
    for (int part = 0; part < DEPTH; part++) {
      start = location.lastIndexOf('/', start - 1);
    }
    return root.resolve(location.substring(start + 1));
  }

  public List<Path> local(Collection<String> locations) {
    return locations.stream().map(this::local).toList();
  }

  @Override
  public InputFile newInputFile(String location) {
    return org.apache.iceberg.Files.localInput(local(location).toFile());
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return org.apache.iceberg.Files.localOutput(local(location).toFile());
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(local(location));
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }

  /** Makes written files, and their names, survive a loss of power. */
  public void publish(Collection<String> locations) {
    List<Path> files = local(locations);
    Stream.concat(files.stream(), files.stream().map(Path::getParent).distinct())
        .forEach(Storage::sync);
  }

  public List<Listed> list(String datasetRid) throws IOException {
    List<Listed> found = new ArrayList<>();
    for (String folder : FOLDERS) {
      Path path = table(datasetRid).resolve(folder);
      if (Files.isDirectory(path)) {
        try (Stream<Path> files = Files.list(path)) {
          files.forEach(file -> addIfPresent(found, file));
        }
      }
    }
    return found;
  }

  public void deleteTable(String datasetRid) throws IOException {
    list(datasetRid).forEach(file -> deleteFile(file.location()));
    for (String folder : FOLDERS) {
      Files.deleteIfExists(table(datasetRid).resolve(folder));
    }
    Files.deleteIfExists(table(datasetRid));
  }

  void createTable(String datasetRid) {
    Path table = table(datasetRid);
    try {
      for (String folder : FOLDERS) {
        Files.createDirectories(table.resolve(folder));
      }
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
    Stream.iterate(table, path -> path != null && path.startsWith(root), Path::getParent)
        .forEach(Storage::sync);
  }

  Path table(String datasetRid) {
    return root.resolve(Rids.ontologyOf(datasetRid).orElseThrow()).resolve(datasetRid);
  }

  private static void addIfPresent(List<Listed> found, Path file) {
    try {
      found.add(new Listed(file.toString(), Files.getLastModifiedTime(file).toInstant()));
    } catch (NoSuchFileException e) {
      // A write that is under way has just dropped it.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void sync(Path path) {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }
}
