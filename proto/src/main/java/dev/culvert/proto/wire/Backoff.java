package dev.culvert.proto.wire;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Exponential back-off: a delay that doubles with each failure in a row, up to the longest. */
public record Backoff(Duration first, Duration longest) {
  public Backoff {
    if (first.isNegative() || longest.isNegative()) {
      throw new IllegalArgumentException("a delay cannot be negative");
    }
  }

  /** The delay after so many failures in a row, counted from one. */
  public Duration delay(int failures) {
    Duration delay = first;
    for (int i = 1; i < failures && !delay.isZero() && delay.compareTo(longest) < 0; i++) {
      delay = delay.multipliedBy(2);
    }
    return delay.compareTo(longest) < 0 ? delay : longest;
  }

  /** From half of the delay to all of it, so that those that failed together return spread out. */
  public Duration jitteredDelay(int failures, RandomGenerator random) {
    long nanos = delay(failures).toNanos();
    return Duration.ofNanos(random.nextLong(nanos / 2, nanos + 1));
  }
}
