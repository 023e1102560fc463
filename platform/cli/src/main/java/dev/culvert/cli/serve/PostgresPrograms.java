package dev.culvert.cli.serve;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.File;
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
    Stream<String> packaged =
        versions
            .boxed()
            .flatMap(
                v -> Stream.of("/usr/lib/postgresql/" + v + "/bin", "/usr/pgsql-" + v + "/bin"));
    String suffix = dataVersion.map(version -> "-" + version).orElse("");
    return Stream.concat(packaged, Arrays.stream(searchPath.split(File.pathSeparator, -1)))
        .map(Path::of)
        .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
        .findFirst()
        .orElseThrow(
            () ->
                new CulvertException(
                    ErrorCode.UNAVAILABLE,
                    "the server programs of postgresql" + suffix + " are not installed",
                    "Install them (sudo apt-get install postgresql"
                        + suffix
                        + "), or use another PostgreSQL with --database-url."));
  }
}
