package dev.culvert.datasets.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A directory. Its files are read and written where they lie, so there is nothing to hold. */
final class DirectoryVolume implements Volume, LocalFiles {
  private static final String DRAFT = ".draft-";

  private final Path root;

  DirectoryVolume(Path root) {
    this.root = root;
  }

  @Override
  public Place place() {
    return new Place.Directory(root);
  }

  @Override
  public LocalFiles open(Runnable checkpoint) {
    return this;
  }

  @Override
  public List<Stored> list(String folder) {
    List<Stored> found = new ArrayList<>();
    for (Path entry : entries(root.resolve(folder))) {
      String key = root.relativize(entry).toString();
      found.addAll(Files.isDirectory(entry) ? list(key) : List.of(new Stored(key, null)));
    }
    return found;
  }

  @Override
  public void delete(List<Stored> files) {
    discard(files.stream().map(Stored::key).toList());
  }

  @Override
  public void prune(String folder) {
    Path path = root.resolve(folder);
    entries(path).stream()
        .filter(Files::isDirectory)
        .forEach(inner -> prune(root.relativize(inner).toString()));
    if (entries(path).isEmpty()) {
      discard(List.of(folder));
    }
  }

  @Override
  public Optional<String> read(String key) {
    try {
      return Optional.of(new String(Files.readAllBytes(root.resolve(key)), StandardCharsets.UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }

  @Override
  public List<Path> read(List<String> keys) {
    return keys.stream().map(root::resolve).toList();
  }

  @Override
  public void write(String key, String text) {
    discardOldDrafts(key);
    String draft = key + DRAFT + UUID.randomUUID();
    try {
      Files.writeString(root.resolve(draft), text);
      publishAs(draft, key);
      sync(root);
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    } finally {
      discard(List.of(draft));
    }
  }

  /** It writes nothing: a full disk must not stop the process that could sweep it. */
  @Override
  public void checkUsable() {
    if (!Files.isWritable(root)) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "the storage " + root + " cannot be written",
          "Mount it for writing, and give it to the user that runs culvert serve.");
    }
  }

  @Override
  public List<Path> find(List<String> keys) {
    return read(keys);
  }

  @Override
  public Path create(String key) {
    Path file = root.resolve(key);
    Path folder = file.resolveSibling("");
    if (!Files.isDirectory(folder)) {
      try {
        Files.createDirectories(folder);
      } catch (IOException e) {
        throw EngineFailures.explain(e);
      }
      Stream.iterate(folder, path -> path != null && path.startsWith(root), Path::getParent)
          .forEach(DirectoryVolume::sync);
    }
    return file;
  }

  @Override
  public void publish(Collection<String> keys) {
    List<Path> files = read(List.copyOf(keys));
    Stream.concat(files.stream(), files.stream().map(Path::getParent).distinct())
        .forEach(DirectoryVolume::sync);
  }

  @Override
  public void publishAs(String key, String otherKey) {
    sync(root.resolve(key));
    try {
      Files.move(root.resolve(key), root.resolve(otherKey), ATOMIC_MOVE);
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }

  @Override
  public void discard(Collection<String> keys) {
    try {
      for (String key : keys) {
        Files.deleteIfExists(root.resolve(key));
      }
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }

  @Override
  public void close() {}

  /** Those of killed processes. One newer than the file may be another's that is still at work. */
  private void discardOldDrafts(String key) {
    long written = root.resolve(key).toFile().lastModified();
    discard(
        entries(root).stream()
            .map(Path::toFile)
            .filter(file -> file.getName().startsWith(key + DRAFT) && file.lastModified() < written)
            .map(File::getName)
            .toList());
  }

  private static List<Path> entries(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw EngineFailures.explain(e);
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
