package dev.culvert.worker.builds;

import dev.culvert.proto.wire.Backoff;
import java.time.Duration;
import java.util.Optional;

/** When a build tries again after a failure that may pass by itself. */
public record RetryRule(Duration window, int maxReads) {
  public static final RetryRule STANDARD = new RetryRule(Duration.ofSeconds(30), 3);

  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(2));

  /** The pause before the next attempt, or nothing if the build fails now. */
  Optional<Duration> pause(int failures, int reads, Duration sinceFirstFailure) {
    if (reads >= maxReads || sinceFirstFailure.compareTo(window) >= 0) {
      return Optional.empty();
    }
    return Optional.of(BACKOFF.delay(failures));
  }
}
