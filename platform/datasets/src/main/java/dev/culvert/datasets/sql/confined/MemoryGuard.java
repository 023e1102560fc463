package dev.culvert.datasets.sql.confined;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * DuckDB's own limit leaves out lists and strings in flight, so the process watches its whole size.
 */
final class MemoryGuard {
  private static final Path SELF = Path.of("/proc/self");
  private static final Pattern RESIDENT = Pattern.compile("RssAnon:\\s*(\\d+) kB");
  private static final long ROOM_FOR_JAVA = 768L << 20;
  private static final Duration PAUSE = Duration.ofMillis(200);

  private MemoryGuard() {}

  /** Does nothing on a system without {@code /proc}. */
  static void start(long shareBytes, Runnable onExcess) {
    if (Files.isDirectory(SELF)) {
      new Thread(() -> watch(2 * shareBytes + ROOM_FOR_JAVA, onExcess), "memory").start();
    }
  }

  private static void watch(long maxBytes, Runnable onExcess) {
    try {
      // A kernel that runs short should end this process, not the platform or its database.
      Path badness = SELF.resolve("oom_score_adj");
      if (Files.isWritable(badness)) {
        Files.writeString(badness, "1000");
      }
      while (true) {
        Matcher resident = RESIDENT.matcher(Files.readString(SELF.resolve("status")));
        if (resident.find() && Long.parseLong(resident.group(1)) * 1024 > maxBytes) {
          onExcess.run();
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
