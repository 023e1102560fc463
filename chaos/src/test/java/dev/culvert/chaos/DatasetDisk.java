package dev.culvert.chaos;

import dev.culvert.packaging.harness.Cluster;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** A small file system that can really be filled: a tmpfs in a mount namespace of its own. */
final class DatasetDisk implements DatasetStorage {
  private static final int PAGE = 4096;

  private final Path mount = Scratch.folder("disk");
  private final Random random;
  private final Daemon holder;

  DatasetDisk(long seed, int megabytes) {
    random = new Random(seed);
    String script =
        "mount -t tmpfs -o size=\"$1\"m disk \"$0\" && mkdir \"$0\"/datasets && exec cat";
    holder =
        Program.of("unshare", "--map-root-user", "--mount", "sh", "-c", script, mount, megabytes)
            .start(Scratch.folder("holder").resolve("log"));
    holder.awaitReady(() -> Files.isDirectory(root()));
  }

  @Override
  public Part part() {
    return Part.DISK;
  }

  @Override
  public Cluster.Builder useIn(Cluster.Builder cluster) {
    String pid = Long.toString(holder.process().pid());
    return cluster
        .storage(mount.resolve("datasets"))
        .under(List.of("nsenter", "--target", pid, "--user", "--mount", "--preserve-credentials"));
  }

  @Override
  public Path root() {
    return Path.of("/proc/" + holder.process().pid() + "/root" + mount, "datasets");
  }

  /** It leaves a few pages, so that a write fails at its first file or at a later one. */
  @Override
  public Optional<Runnable> strike(Action action) {
    Path ballast = root().resolveSibling("ballast");
    try {
      fill(ballast);
      try (FileChannel file = FileChannel.open(ballast, StandardOpenOption.WRITE)) {
        file.truncate(Math.max(0, file.size() - (long) PAGE * random.nextInt(6)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(() -> Program.of("rm", ballast).run().succeeded());
  }

  private static void fill(Path ballast) throws IOException {
    byte[] zeros = new byte[1 << 20];
    try (OutputStream out = Files.newOutputStream(ballast)) {
      while (true) {
        out.write(zeros);
      }
    } catch (IOException e) {
      if (Files.size(ballast) == 0) {
        throw new IOException("the disk was full before it was filled", e);
      }
    }
  }

  @Override
  public void close() {
    holder.close();
  }
}
