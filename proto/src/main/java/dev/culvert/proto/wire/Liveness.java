package dev.culvert.proto.wire;

import java.time.Duration;

/**
 * How a link is kept open through NAT and proxies, and how a dead one is noticed.
 *
 * @param pingInterval a quiet link is pinged this often
 * @param timeout a link is dead when a ping is overdue by this much
 */
public record Liveness(Duration pingInterval, Duration timeout) {
  public static final Liveness DEFAULT =
      new Liveness(Duration.ofSeconds(10), Duration.ofSeconds(25));

  public Duration silenceLimit() {
    return pingInterval.plus(timeout);
  }
}
