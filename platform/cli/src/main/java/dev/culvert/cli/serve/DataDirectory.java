package dev.culvert.cli.serve;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.culvert.cli.client.Login;
import dev.culvert.store.access.Tokens;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.secrets.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Where {@code serve} keeps everything. One process uses it at a time. */
final class DataDirectory implements AutoCloseable {
  private static final String FORMAT = "1";

  private final Path path;
  private final FileChannel lock;

  private DataDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  static DataDirectory open(Path given) throws IOException {
    Path path = Files.createDirectories(given).toRealPath();
    FileChannel lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "another culvert serve is using " + path,
          "Stop it, or give this one its own directory with --data.");
    }
    String format = PrivateFiles.readOrCreate(path.resolve("format"), () -> FORMAT + "\n").strip();
    if (!format.equals(FORMAT)) {
      lock.close();
      throw new CulvertException(
          ErrorCode.CONFLICT,
          path + " is in format " + format + ", and this version of Culvert reads format " + FORMAT,
          "Run the version that wrote it, or a later one.");
    }
    DataDirectory data = new DataDirectory(path, lock);
    for (String name : new String[] {"keys", "datasets", "tmp"}) {
      Files.createDirectories(
          path.resolve(name),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    return data;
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
    Path file = path.resolve(Login.ADMIN_TOKEN_FILE);
    String token = PrivateFiles.readOrCreate(file, () -> Tokens.newSecret() + "\n").strip();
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
    PrivateFiles.write(path.resolve(Login.URL_FILE), url + "\n");
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
