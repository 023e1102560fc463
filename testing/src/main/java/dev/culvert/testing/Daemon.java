package dev.culvert.testing;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A running child process. It is stopped when the JVM exits, at the latest. */
public final class Daemon implements AutoCloseable {
  private final Process process;
  private final Path log;

  Daemon(Process process, Path log) {
    this.process = process;
    this.log = log;
  }

  public Process process() {
    return process;
  }

  public String log() {
    return Program.text(log);
  }

  /** Waits for the condition, and fails with the log as soon as the process has exited. */
  public void awaitReady(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .until(
            () -> {
              if (!process.isAlive()) {
                throw new AssertionError("exited " + process.exitValue() + ":\n" + log());
              }
              return condition.call();
            });
  }

  /** Sends a signal by name, such as STOP, CONT or INT. */
  public void signal(String name) {
    Program.of("sh", "-c", "kill -s \"$0\" \"$1\"", name, process.pid()).run().succeeded();
  }

  /** Ends it as {@code kill -9} does. */
  public void kill() {
    if (process.isAlive()) {
      process.toHandle().destroyForcibly();
      process.onExit().join();
    }
  }

  /** Sends SIGTERM, and kills it if it has not ended within 30 seconds. */
  @Override
  public void close() {
    // For one that ended long ago, onExit would wait for whatever has its process id by now.
    if (process.isAlive()) {
      process.toHandle().destroy();
      process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join();
      kill();
    }
  }
}
