package dev.culvert.datasets.engine;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.culvert.datasets.rows.LargeRowPermit;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Local space for what spills from memory. Each use has a directory, named for its process. */
public final class SpillSpace {
  private static final Pattern NAME = Pattern.compile("work-(\\d{1,18})-\\d+");

  private static final int IDLE_INSTANCES = 2;

  private final Path root;

  /** Starting DuckDB takes longer than a small write or read, so a few are kept for the next. */
  private final BlockingQueue<DuckDbInstance> idle = new ArrayBlockingQueue<>(IDLE_INSTANCES);

  private final Semaphore largeRowTurns = LargeRowPermit.turns();

  public SpillSpace(Path root) {
    this.root = root.toAbsolutePath();
  }

  /** A directory that the caller deletes when it is done. */
  public Path newDirectory() throws IOException {
    Files.createDirectories(root);
    return Files.createTempDirectory(root, "work-" + ProcessHandle.current().pid() + "-");
  }

  Semaphore largeRowTurns() {
    return largeRowTurns;
  }

  DuckDbInstance takeInstance() throws IOException, SQLException {
    DuckDbInstance instance = idle.poll();
    return instance != null ? instance : new DuckDbInstance(newDirectory());
  }

  /** Whether an instance, which must be empty, was kept. */
  boolean keep(DuckDbInstance instance) {
    return idle.offer(instance);
  }

  /** Deletes what killed processes left. */
  public void sweep() throws IOException {
    Files.createDirectories(root);
    try (DirectoryStream<Path> directories = Files.newDirectoryStream(root)) {
      for (Path directory : directories) {
        Matcher name = NAME.matcher(directory.getFileName().toString());
        if (name.matches() && isAbandoned(directory, Long.parseLong(name.group(1)))) {
          delete(directory);
        }
      }
    }
  }

  public static void delete(Path directory) throws IOException {
    if (Files.exists(directory)) {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** A process id may have been given out again, as it is on every start of a container. */
  private static boolean isAbandoned(Path directory, long pid) throws IOException {
    try {
      Instant used = Files.getLastModifiedTime(directory).toInstant().plusSeconds(2);
      return ProcessHandle.of(pid)
          .map(process -> process.info().startInstant().filter(used::isBefore).isPresent())
          .orElse(true);
    } catch (NoSuchFileException e) {
      return false;
    }
  }
}
