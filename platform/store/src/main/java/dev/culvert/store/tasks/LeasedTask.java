package dev.culvert.store.tasks;

import java.time.Duration;
import java.util.function.IntFunction;

/**
 * Work that one process at a time does, for a {@link TaskScheduler} to run. A run may be short, or
 * commit and go on for weeks.
 *
 * @param name the same in every process, and no other task's
 * @param pause from the end of a run to the start of the next
 * @param backoff the pause after so many failures in a row
 */
public record LeasedTask(String name, Duration pause, IntFunction<Duration> backoff, Work work) {
  /** One run. It fails by throwing. */
  public interface Work {
    void run(TaskLease lease) throws InterruptedException;
  }
}
