package dev.culvert.agent.control;

import dev.culvert.proto.wire.Backoff;
import java.time.Duration;
import java.util.random.RandomGenerator;

/** When to dial the relay again. Random, so that agents that lost it together return spread out. */
final class RedialPolicy {
  private static final long SHORTEST_MILLIS = 200;
  private static final Backoff SPREAD = new Backoff(Duration.ofSeconds(3), Duration.ofSeconds(9));

  /** Some minutes' worth, so that a relay that only restarts is not given up on. */
  private static final int FAILURES_BEFORE_REST = 30;

  private RedialPolicy() {}

  /**
   * How much longer to pause while another relay serves. One that stays out of reach is most likely
   * behind the site's firewall, whose log should not fill up.
   */
  static Duration rest(int failures, RandomGenerator random) {
    return Duration.ofSeconds(failures < FAILURES_BEFORE_REST ? 0 : random.nextLong(240, 300));
  }

  /**
   * The pause before the next dial.
   *
   * @param failures dials that have failed since the last that worked
   * @param spent how long the last failed dial took, which counts towards the pause
   */
  static Duration pause(int failures, Duration spent, RandomGenerator random) {
    long ceiling = SPREAD.delay(failures / 2 + 1).toMillis();
    return Duration.ofMillis(
        Math.max(0, random.nextLong(SHORTEST_MILLIS, ceiling) - spent.toMillis()));
  }
}
