package dev.culvert.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the system's PostgreSQL server programs, which Debian and Red Hat keep off the PATH. */
final class PostgresPrograms {
  private static final int OLDEST = 14;
  private static final int NEWEST = 40;

  private PostgresPrograms() {}

  /** The folder of the major version that wrote the data or, for a new cluster, of the newest. */
  static Path find(Optional<Integer> dataVersion, String searchPath) {
    IntStream versions =
        dataVersion
            .map(IntStream::of)
            .orElse(
                IntStream.iterate(NEWEST, version -> version >= OLDEST, version -> version - 1));
    Stream<Path> packaged =
        versions
            .boxed()
            .flatMap(
                v -> Stream.of("/usr/lib/postgresql/" + v + "/bin", "/usr/pgsql-" + v + "/bin"))
            .map(Path::of)
            .filter(PostgresPrograms::holdsServer);
    Stream<Path> onPath =
        Arrays.stream(searchPath.split(File.pathSeparator, -1))
            .map(Path::of)
            .filter(PostgresPrograms::holdsServer)
            .filter(folder -> dataVersion.map(version -> isOf(version, folder)).orElse(true));
    return Stream.concat(packaged, onPath)
        .findFirst()
        .orElseThrow(
            () -> dataVersion.map(PostgresPrograms::missing).orElseGet(PostgresPrograms::none));
  }

  private static boolean holdsServer(Path folder) {
    return Files.isExecutable(folder.resolve("initdb"));
  }

  private static boolean isOf(int version, Path folder) {
    ProcessBuilder ask = new ProcessBuilder(folder.resolve("initdb").toString(), "--version");
    try (InputStream answer = ask.start().getInputStream()) {
      return new String(answer.readAllBytes(), UTF_8).matches("(?s)\\D*" + version + "\\D.*");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static CulvertException missing(int version) {
    return new CulvertException(
        ErrorCode.UNAVAILABLE,
        "the private cluster was written by PostgreSQL " + version + ", which is not installed",
        "Install it (sudo apt-get install postgresql-%s). To change version, take a backup with that one and restore it."
            .formatted(version));
  }

  private static CulvertException none() {
    return new CulvertException(
        ErrorCode.UNAVAILABLE,
        "the server programs of postgresql are not installed",
        "Install them (sudo apt-get install postgresql), or use another PostgreSQL with --database-url.");
  }
}
