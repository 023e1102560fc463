package dev.culvert.worker.builds;

import java.time.Duration;
import java.util.Optional;

/** When a build tries again after a failure that may pass by itself. */
public record RetryRule(Duration window, int maxReads) {
  public static final RetryRule STANDARD = new RetryRule(Duration.ofSeconds(30), 3);

  private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** The pause before the next attempt, or nothing if the build fails now. */
  Optional<Duration> pause(int failures, int reads, Duration sinceFirstFailure) {
    if (reads >= maxReads || sinceFirstFailure.compareTo(window) >= 0) {
      return Optional.empty();
    }
    Duration doubled = FIRST_PAUSE.multipliedBy(1L << Math.min(failures - 1, 10));
    return Optional.of(doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE);
  }
}
