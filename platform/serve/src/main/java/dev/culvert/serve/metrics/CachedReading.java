package dev.culvert.serve.metrics;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A reading that may hang, shared by the gauges of a scrape. However many ask, it is taken once at
 * a time and once a period at most, and nobody waits past that period's end.
 */
final class CachedReading<T> {
  private final Callable<T> read;
  private final long periodNanos;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("metrics").setDaemon(true).build());
  private @Nullable Future<T> reading;
  private long deadline;

  CachedReading(Duration period, Callable<T> read) {
    this.read = read;
    periodNanos = period.toNanos();
  }

  /** Empty if the reading failed or is overdue. */
  synchronized Optional<T> get() {
    if (reading == null || (reading.isDone() && System.nanoTime() - deadline > 0)) {
      reading = thread.submit(read);
      deadline = System.nanoTime() + periodNanos;
    }
    try {
      return Optional.of(reading.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } catch (ExecutionException | TimeoutException e) {
      return Optional.empty();
    }
  }
}
