package dev.culvert.packaging.shipping;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What {@code scripts/build} makes in a copy of the working tree, less the files that git ignores.
 * The copy is then deleted, so that nothing can depend on it.
 *
 * @param builtIn where the copy was
 * @param target the two programs and {@code dist}, as the build left them
 */
record Release(Path builtIn, Path target) {
  static Release build() throws IOException, InterruptedException {
    Path folder = Scratch.folder("release");
    Path copy = folder.resolve("copy");
    copyWorkingTree(copy);
    try (Daemon build = Program.of(copy.resolve("scripts/build")).start(folder.resolve("log"))) {
      assertThat(build.process().waitFor()).as(build::log).isZero();
    }
    Path target = Files.move(copy.resolve("packaging/target"), folder.resolve("target"));
    Program.of("rm", "-rf", copy).run().succeeded();
    return new Release(copy, target);
  }

  private static void copyWorkingTree(Path copy) throws IOException {
    Path tree = Path.of("..").toRealPath();
    Program list =
        Program.of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
    for (String name : list.in(tree).run().succeeded().split("\0")) {
      // Git lists a deleted file until the deletion is staged.
      if (Files.exists(tree.resolve(name), NOFOLLOW_LINKS)) {
        Files.createDirectories(copy.resolve(name).getParent());
        Files.copy(tree.resolve(name), copy.resolve(name), NOFOLLOW_LINKS, COPY_ATTRIBUTES);
      }
    }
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
