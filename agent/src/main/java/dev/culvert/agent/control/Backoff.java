package dev.culvert.agent.control;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** When to dial the relay again. Random, so that agents that lost it together return spread out. */
final class Backoff {
  private static final long SHORTEST_MILLIS = 200;
  private static final long FIRST_SPREAD_MILLIS = 3_000;
  private static final long LONGEST_MILLIS = 9_000;

  private Backoff() {}

  /**
   * The pause before the next dial.
   *
   * @param failures dials that have failed since the last that worked
   * @param spent how long the last failed dial took, which counts towards the pause
   */
  static Duration pause(int failures, Duration spent, RandomGenerator random) {
    long ceiling = Math.min(LONGEST_MILLIS, FIRST_SPREAD_MILLIS << Math.min(failures / 2, 2));
    return Duration.ofMillis(
        Math.max(0, random.nextLong(SHORTEST_MILLIS, ceiling) - spent.toMillis()));
  }
}
