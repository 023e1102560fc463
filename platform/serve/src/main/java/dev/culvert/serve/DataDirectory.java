package dev.culvert.serve;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.culvert.cli.client.SavedLogin;
import dev.culvert.store.access.ApiTokens;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.formats.Formats;
import dev.culvert.store.secrets.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** Where {@code serve} keeps everything. One process uses it at a time. */
public final class DataDirectory implements AutoCloseable {
  public static final String FORMAT_FILE = "format";

  /** A file that is there from the start of a restore until it is whole. */
  public static final String RESTORING = "restoring";

  private static final String OUTSIDE = "outside";
  private static final int FORMAT = 1;

  private final Path path;
  private final FileChannel lock;

  private DataDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Makes the directory if there is none. */
  public static DataDirectory open(Path given) throws IOException {
    return openIfFree(given)
        .orElseThrow(
            () ->
                new CulvertException(
                    ErrorCode.CONFLICT,
                    "another culvert serve, or a backup, is using " + given.toAbsolutePath(),
                    "Stop it or let it end, or give this one its own directory with --data."));
  }

  /** Empty if another process is using it. */
  public static Optional<DataDirectory> openIfFree(Path given) throws IOException {
    Path path = Files.createDirectories(given).toRealPath();
    if (Files.exists(path.resolve(RESTORING))) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "a restore into " + path + " has not finished",
          "Let it end. If it was killed, empty the directory and restore again.");
    }
    return claim(path);
  }

  /** Also opens a directory that is being restored. */
  public static Optional<DataDirectory> claim(Path path) throws IOException {
    Path formatFile = path.resolve(FORMAT_FILE);
    String format = PrivateFiles.readOrCreate(formatFile, () -> FORMAT + "\n");
    Formats.require("the data directory " + path, format, FORMAT);
    FileChannel lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      return Optional.empty();
    }
    DataDirectory data = new DataDirectory(path, lock);
    for (String name : new String[] {"keys", "datasets", "tmp"}) {
      Files.createDirectories(
          path.resolve(name),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    return Optional.of(data);
  }

  Path path() {
    return path;
  }

  /** For what must stay out of the database: the CA's key and the sealing keys. */
  Path keys() {
    return path.resolve("keys");
  }

  Path datasets() {
    return path.resolve("datasets");
  }

  /** For what need not outlast this process, such as spilled rows. */
  Path temporary() {
    return path.resolve("tmp");
  }

  /** The admin's token. Deleting its file and starting again replaces it. */
  String adminToken() {
    Path file = path.resolve(SavedLogin.ADMIN_TOKEN_FILE);
    String token = PrivateFiles.readOrCreate(file, () -> ApiTokens.newSecret() + "\n").strip();
    if (token.length() < 32) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          file + " holds no usable token",
          "Delete the file, and a new token is written.");
    }
    return token;
  }

  /** Tells commands on this machine where the server listens. */
  void announce(String url) {
    PrivateFiles.write(path.resolve(SavedLogin.URL_FILE), url + "\n");
  }

  /** Tells a backup that what it finds here is not the whole platform, or is out of date. */
  void noteOutside(boolean database, boolean datasets) throws IOException {
    if (database || datasets) {
      PrivateFiles.write(path.resolve(OUTSIDE), database ? "database\n" : "dataset storage\n");
    } else {
      Files.deleteIfExists(path.resolve(OUTSIDE));
    }
  }

  /** The part that the last {@code serve} on this directory kept elsewhere. */
  public static Optional<String> outsidePart(Path path) throws IOException {
    Path file = path.resolve(OUTSIDE);
    return Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
