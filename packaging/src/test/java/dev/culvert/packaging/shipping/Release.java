package dev.culvert.packaging.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What {@code scripts/build} makes in a fresh clone of the last commit. Changes that are not
 * committed are not in it. The clone is then deleted, so that nothing can depend on it.
 *
 * @param builtIn where the clone was
 * @param target the two programs and {@code dist}, as the build left them
 */
record Release(Path builtIn, Path target) {
  static Release build() throws IOException, InterruptedException {
    Path folder = Scratch.folder("release");
    Path clone = folder.resolve("clone");
    String url = "file://" + Path.of("..").toRealPath();
    Program.of("git", "clone", "--quiet", "--depth", 1, url, clone).run().succeeded();
    try (Daemon build = Program.of(clone.resolve("scripts/build")).start(folder.resolve("log"))) {
      assertThat(build.process().waitFor()).as(build::log).isZero();
    }
    Path target = Files.move(clone.resolve("packaging/target"), folder.resolve("target"));
    Program.of("rm", "-rf", clone).run().succeeded();
    return new Release(clone, target);
  }

  Path dist() {
    return target.resolve("dist");
  }

  /** The one file in {@code dist} that the pattern matches. */
  Path file(String glob) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(dist(), glob)) {
      return files.iterator().next();
    }
  }

  /** Unpacks a program's archive into a folder of the given name. */
  Path unpack(String program, Path folder) throws IOException {
    Path archive = file(program + "-[0-9]*.tar.gz");
    Files.createDirectories(folder);
    Program.of("tar", "-xzf", archive, "-C", folder, "--strip-components", 1).run().succeeded();
    return folder;
  }
}
