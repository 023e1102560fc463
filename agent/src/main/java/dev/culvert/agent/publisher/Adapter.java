package dev.culvert.agent.publisher;

import dev.culvert.proto.v1.AdapterReport;
import dev.culvert.proto.v1.AdapterReport.Outcome;
import dev.culvert.proto.wire.Backoff;
import dev.culvert.proto.wire.WireException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the user's program running. Its stderr is the publisher's, and its stdin is empty. */
final class Adapter {
  private static final Logger LOG = LoggerFactory.getLogger(Adapter.class);
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));
  private static final int OVERDUE_INTERVALS = 10;

  private final List<String> command;
  private final @Nullable Duration every;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private @Nullable Process process;

  private long startedAt;
  private boolean overdue;

  /** Whether {@link #stop} ended the run, whose output then proves nothing. */
  private volatile boolean interrupted;

  interface Listener {
    /** Reads one run's output to its end. */
    void read(InputStream output) throws IOException;

    /** Follows each {@link #read}. */
    default void ended(boolean succeeded) {}

    default void report(AdapterReport report) {}
  }

  Adapter(List<String> command, @Nullable Duration every) {
    this.command = command;
    this.every = every;
  }

  /** A run that lasted as long as the longest delay starts the count again. */
  static int failuresAfter(int failures, Duration ranFor) {
    return ranFor.compareTo(BACKOFF.longest()) >= 0 ? 1 : failures + 1;
  }

  /** Returns once {@link #stop} is called and the last output is read. */
  void supervise(Listener listener) throws IOException {
    Duration delay = Duration.ZERO;
    int failures = 0;
    try {
      do {
        long start = System.nanoTime();
        String ending = runOnce(listener, delay.isZero());
        Duration ranFor = Duration.ofNanos(System.nanoTime() - start);
        failures = failuresAfter(failures, ranFor);
        delay = every != null ? every : BACKOFF.delay(failures);
        if (!ending.isEmpty() && stopped.getCount() > 0) {
          LOG.warn("The adapter {}. It runs again in {} s.", ending, delay.toMillis() / 1000.0);
        }
      } while (!stopped.await(delay.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Says how the run ended, unless that was as expected. */
  private String runOnce(Listener listener, boolean first)
      throws IOException, InterruptedException {
    Process running;
    synchronized (this) {
      if (stopped.getCount() == 0) {
        return "";
      }
      try {
        running = launcher().start();
      } catch (IOException e) {
        String why = (e.getCause() == null ? e : e.getCause()).getMessage();
        if (first) {
          throw new WireException(
              "INVALID_ARGUMENT",
              "Cannot start the adapter " + command.get(0) + " (" + why + ").",
              "After --, name a program that this user may run, then its arguments.");
        }
        listener.report(AdapterHealth.report(Outcome.NOT_STARTED));
        return "cannot be started (" + why + ")";
      }
      process = running;
      startedAt = System.nanoTime();
      overdue = false;
    }
    running.getOutputStream().close();
    try (InputStream output = running.getInputStream()) {
      listener.read(output);
    }
    int status = running.waitFor();
    listener.ended(status == 0 && !interrupted);
    synchronized (this) {
      process = null;
      if (stopped.getCount() > 0) {
        listener.report(
            status == 0
                ? AdapterHealth.SUCCEEDED
                : AdapterReport.newBuilder()
                    .setOutcome(Outcome.EXITED)
                    .setExitStatus(status)
                    .build());
      }
    }
    return status == 0 && every != null ? "" : "exited with status " + status;
  }

  /** Whether a run is under way, and has not been asked to end. */
  synchronized boolean isRunning() {
    return process != null && process.isAlive() && !interrupted;
  }

  /** Reports a run that has gone on for long: too long for a poll, or long enough to trust. */
  synchronized void checkDuration(Listener listener) {
    Duration ranFor = Duration.ofNanos(System.nanoTime() - startedAt);
    if (process == null || overdue) {
      return;
    }
    if (every != null && ranFor.compareTo(every.multipliedBy(OVERDUE_INTERVALS)) >= 0) {
      overdue = true;
      LOG.warn("The adapter has not ended in {} times --every.", OVERDUE_INTERVALS);
      listener.report(AdapterHealth.report(Outcome.OVERDUE));
    } else if (ranFor.compareTo(BACKOFF.longest()) >= 0) {
      noteProgress(listener);
    }
  }

  /** An adapter that is not meant to end has no other way to succeed than to keep running. */
  synchronized void noteProgress(Listener listener) {
    if (every == null && isRunning()) {
      listener.report(AdapterHealth.SUCCEEDED);
    }
  }

  /** The adapter gets the user's locale back, which the start script had replaced for Java. */
  private ProcessBuilder launcher() {
    ProcessBuilder builder = new ProcessBuilder(command);
    String locale = builder.environment().remove("CULVERT_LC_ALL");
    if (locale != null) {
      builder.environment().compute("LC_ALL", (name, ours) -> locale.isEmpty() ? null : locale);
    }
    return builder.redirectError(ProcessBuilder.Redirect.INHERIT);
  }

  /** Asks the adapter and its children to end, and after two seconds makes them. */
  void stop() {
    Process running;
    synchronized (this) {
      stopped.countDown();
      running = process;
    }
    if (running == null || !running.isAlive()) {
      return;
    }
    interrupted = true;
    List<ProcessHandle> children = running.descendants().toList();
    // Through its handle, since Process.destroy also throws away output not yet read.
    running.toHandle().destroy();
    children.forEach(ProcessHandle::destroy);
    running.onExit().completeOnTimeout(running, 2, TimeUnit.SECONDS).join();
    running.toHandle().destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
