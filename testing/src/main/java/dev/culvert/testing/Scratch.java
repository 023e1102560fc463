package dev.culvert.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.Awaitility;

/** Folders, ports and processes that last until the JVM exits. KEEP=1 keeps the folders. */
public final class Scratch {
  private static final Deque<Runnable> CLEANUPS = new ConcurrentLinkedDeque<>();
  private static final List<Integer> PORTS = new ArrayList<>();
  private static final Path ROOT = create(Path.of(System.getProperty("java.io.tmpdir")), "culvert");

  static {
    // Else a wait fails for what any thread throws, such as a test's server whose link was cut.
    Awaitility.doNotCatchUncaughtExceptionsByDefault();
    Runtime.getRuntime().addShutdownHook(new Thread(Scratch::cleanUp));
  }

  private Scratch() {}

  /** A new folder that other users, such as PostgreSQL's, can enter. */
  public static Path folder(String prefix) {
    return create(ROOT, prefix);
  }

  /** Makes a folder of the caller's choice, which is left in place. */
  static Path kept(Path folder) {
    try {
      return Files.createDirectories(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A free port below the range that the kernel hands out, so that nothing takes it by chance. */
  public static synchronized int freePort() {
    for (int tries = 0; ; tries++) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 32_000);
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        if (!PORTS.contains(port)) {
          PORTS.add(port);
          return probe.getLocalPort();
        }
      } catch (IOException taken) {
        if (tries >= 100) {
          throw new UncheckedIOException(taken);
        }
      }
    }
  }

  /** Runs the action when the JVM exits, the latest first. */
  public static void atExit(Runnable action) {
    CLEANUPS.addFirst(action);
  }

  public static boolean isRoot() {
    return "root".equals(System.getProperty("user.name"));
  }

  private static Path create(Path parent, String prefix) {
    try {
      Path folder = Files.createTempDirectory(parent, prefix + "-");
      return Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void cleanUp() {
    CLEANUPS.forEach(Runnable::run);
    if (System.getenv("KEEP") == null) {
      Program.of("rm", "-rf", ROOT).run();
    }
  }
}
