package dev.culvert.agent.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.proto.wire.WireException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.UUID;

/**
 * The directory that holds all of an agent's state. Files are private, replaced atomically, and
 * given to the directory's owner, so that a command run as root does not lock the service out.
 */
public record Home(Path directory) {
  /** A failure of the disk or of permissions, as the user should see it. */
  public WireException trouble(String doing, Exception cause) {
    String why = cause instanceof AccessDeniedException ? "permission denied" : cause.toString();
    return new WireException(
        "UNAVAILABLE",
        "Cannot " + doing + " in " + directory + ": " + why + ".",
        "Run as the user that owns that directory, or as root, and check that the disk has room.",
        cause);
  }

  void create() {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
      }
    } catch (IOException e) {
      throw trouble("keep the agent's files", e);
    }
  }

  /** The text without a byte-order mark, or nothing if there is no such file. */
  Optional<String> read(String name) {
    try {
      return Optional.of(Files.readString(directory.resolve(name)).replaceFirst("\\A\\uFEFF", ""));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (CharacterCodingException e) {
      throw new WireException(
          "INVALID_ARGUMENT",
          directory.resolve(name) + " is not UTF-8 text.",
          "Save it again as UTF-8.",
          e);
    } catch (IOException e) {
      throw trouble("read " + name, e);
    }
  }

  public void write(String name, String text) {
    Path draft = directory.resolve("." + name + "." + UUID.randomUUID());
    try {
      try (FileChannel file = open(draft, StandardOpenOption.WRITE)) {
        Channels.newOutputStream(file).write(text.getBytes(UTF_8));
        file.force(true);
        Files.move(draft, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
      try (FileChannel entries = FileChannel.open(directory)) {
        entries.force(true);
      }
    } catch (IOException e) {
      throw trouble("write " + name, e);
    }
  }

  void delete(String name) {
    try {
      Files.deleteIfExists(directory.resolve(name));
    } catch (IOException e) {
      throw trouble("delete " + name, e);
    }
  }

  /** Opens a file, which is made if it is missing. */
  FileChannel open(Path file, StandardOpenOption mode) throws IOException {
    if (Files.notExists(file)) {
      try {
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        if (Files.getOwner(file).getName().equals("root")) {
          Files.getFileAttributeView(file, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
              .setOwner(Files.getOwner(directory));
        }
      } catch (FileAlreadyExistsException e) {
        // Another command made it just now, which serves as well.
      }
    }
    return FileChannel.open(file, mode, LinkOption.NOFOLLOW_LINKS);
  }

  /** Claims the directory for one running agent, until the result is closed. */
  public Closeable claim() {
    try {
      FileChannel file = open(directory.resolve(".run.lock"), StandardOpenOption.WRITE);
      if (file.tryLock() == null) {
        file.close();
        throw new WireException(
            "CONFLICT",
            "An agent is already running from " + directory + ".",
            "Stop it first. A standby needs a home and a token of its own.");
      }
      return file;
    } catch (IOException e) {
      throw trouble("take the lock", e);
    }
  }
}
