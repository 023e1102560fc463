package dev.culvert.store.secrets;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Files that only their owner may read, such as keys. A crash leaves the old text or the new. */
public final class PrivateFiles {
  private PrivateFiles() {}

  public static void write(Path file, String text) {
    Path folder = file.toAbsolutePath().resolveSibling("");
    try {
      Files.createDirectories(folder);
      // A temporary file is created with mode 0600.
      Path draft = Files.writeString(Files.createTempFile(folder, ".", ".new"), text, WRITE, SYNC);
      Files.move(draft, file, ATOMIC_MOVE);
      try (FileChannel entries = FileChannel.open(folder)) {
        entries.force(true);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The file's text, written first if there is no such file. */
  public static String readOrCreate(Path file, Supplier<String> text) {
    if (Files.notExists(file)) {
      write(file, text.get());
    }
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
