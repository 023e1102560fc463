package dev.culvert.cli.datasets;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.culvert.cli.client.CommandFailure;
import dev.culvert.cli.client.Request;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Saves a streamed reply so that the file is whole, or as it was before. */
final class OutputFile {
  private OutputFile() {}

  static void write(Path file, Request request) {
    try {
      if (!Files.exists(file)) {
        replace(file, request);
      } else if (Files.isRegularFile(file)) {
        replace(file.toRealPath(), request);
      } else {
        // A pipe or a device cannot be replaced.
        try (OutputStream out = Files.newOutputStream(file)) {
          request.copyTo(out);
        }
      }
    } catch (IOException e) {
      throw new CommandFailure(
          "INVALID_ARGUMENT",
          "cannot write "
              + file
              + " ("
              + e.getClass().getSimpleName()
              + ": "
              + e.getMessage()
              + ")",
          "Give --output a file in a directory that exists, can be written and has room.");
    }
  }

  private static void replace(Path file, Request request) throws IOException {
    String name = ".culvert-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path partial = file.resolveSibling(name + ".partial");
    partial.toFile().deleteOnExit();
    try {
      try (OutputStream out = Files.newOutputStream(partial, CREATE_NEW)) {
        if (Files.exists(file)) {
          Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(file));
        }
        request.copyTo(out);
      }
      Files.move(partial, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
