package dev.culvert.packaging.backup;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a release has stored, or has run on users' databases, stays as it was. */
class ReleasedFilesTest {
  private static final Path MIGRATIONS =
      Path.of("../platform/store/src/main/resources/db/migration");
  private static final String RELEASED_MIGRATION = "V([1-9]|1[0-4])__.*";

  @Test
  void theFixtureAndTheMigrationsOfTheFirstReleaseAreUnchanged() throws IOException {
    Hasher hasher = Hashing.sha256().newHasher();
    try (Stream<Path> fixture = Files.walk(Fixture.STORED);
        Stream<Path> migrations = Files.list(MIGRATIONS)) {
      Stream<Path> released =
          migrations.filter(file -> file.getFileName().toString().matches(RELEASED_MIGRATION));
      for (Path file :
          Stream.concat(fixture.filter(Files::isRegularFile).sorted(), released.sorted())
              .toList()) {
        hasher.putBytes(Files.readAllBytes(file));
      }
    }
    assertThat(hasher.hash())
        .hasToString("de33af29fbd05bd8ea2f3d21c835515d7e9cd02878d782d72541d496b6123c3c");
  }
}
