package dev.culvert.serve.backup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.culvert.serve.DataDirectory;
import dev.culvert.serve.PrivateCluster;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A data directory that a restore is filling. It is filled in place, since it may be a mount point,
 * and {@code serve} refuses it until it is kept. Closed before that, or at a signal, it is emptied.
 */
final class NewDirectory implements ArchiveReader.Destination, AutoCloseable {
  private static final String DUMP = "tmp/database.dump";

  private final Path path;
  private final boolean existed;
  private @Nullable DataDirectory claimed;
  private @Nullable PrivateCluster cluster;
  private boolean ended;

  NewDirectory(Path given) throws IOException {
    requireEmpty(given);
    existed = Files.exists(given);
    path = (existed ? given : Files.createDirectories(given)).toRealPath();
    // Of two restores at once, one fails here.
    Files.createFile(path.resolve(DataDirectory.RESTORING));
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "abandon-restore"));
  }

  static void requireEmpty(Path path) throws IOException {
    if (Files.exists(path) && (!Files.isDirectory(path) || !contents(path).isEmpty())) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          path + " is not an empty directory, and a restore overwrites nothing",
          "Give --data a new directory, or stop culvert serve and move this one aside.");
    }
  }

  @Override
  public synchronized OutputStream create(String name) throws IOException {
    requireOpen();
    Path file = path.resolve(name);
    Files.createDirectories(
        file.resolveSibling(""),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    return Files.newOutputStream(
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))));
  }

  @Override
  public OutputStream appendToDump() throws IOException {
    return Files.exists(dump()) ? Files.newOutputStream(dump(), APPEND) : create(DUMP);
  }

  Path dump() {
    return path.resolve(DUMP);
  }

  /** Makes an empty cluster, which runs until the directory is kept or closed. */
  synchronized PrivateCluster.Access startCluster(String searchPath)
      throws IOException, InterruptedException {
    requireOpen();
    claimed = DataDirectory.claim(path).orElseThrow();
    Files.setOwner(
        Files.createDirectory(path.resolve(PrivateCluster.FOLDER_NAME)), Files.getOwner(path));
    cluster = PrivateCluster.start(claimed, searchPath);
    return cluster.access();
  }

  synchronized void keep() throws IOException {
    requireOpen();
    stopCluster();
    Files.delete(dump());
    PosixFileAttributes directory = Files.readAttributes(path, PosixFileAttributes.class);
    for (Path part : contents(path)) {
      if (!part.endsWith(PrivateCluster.FOLDER_NAME)) {
        settle(part, directory);
      }
    }
    Files.delete(path.resolve(DataDirectory.RESTORING));
    Disk.sync(path);
    ended = true;
  }

  @Override
  public synchronized void close() {
    if (ended) {
      return;
    }
    ended = true;
    try {
      stopCluster();
      for (Path part : contents(path)) {
        if (!part.endsWith(DataDirectory.RESTORING)) {
          MoreFiles.deleteRecursively(part, RecursiveDeleteOption.ALLOW_INSECURE);
        }
      }
      Files.delete(path.resolve(DataDirectory.RESTORING));
      if (!existed) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Root may restore into a service's directory, whose owner must then own all of it. */
  private static void settle(Path part, PosixFileAttributes directory) throws IOException {
    try (Stream<Path> files = Files.walk(part)) {
      for (Iterator<Path> each = files.iterator(); each.hasNext(); ) {
        Path file = each.next();
        PosixFileAttributeView view =
            Files.getFileAttributeView(file, PosixFileAttributeView.class, NOFOLLOW_LINKS);
        if (!view.getOwner().equals(directory.owner())) {
          view.setOwner(directory.owner());
          view.setGroup(directory.group());
        }
        Disk.sync(file);
      }
    }
  }

  private void stopCluster() throws IOException {
    if (cluster != null) {
      cluster.close();
    }
    if (claimed != null) {
      claimed.close();
    }
  }

  private void requireOpen() throws IOException {
    if (ended) {
      throw new IOException("the restore was stopped");
    }
  }

  /** A new file system has its {@code lost+found}. */
  private static List<Path> contents(Path folder) throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.filter(each -> !each.endsWith("lost+found")).toList();
    }
  }
}
