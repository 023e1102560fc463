package dev.culvert.proto.publishing;

import java.util.concurrent.TimeUnit;

/**
 * How often batches may be published: a steady rate, of which a number of unused turns can be saved
 * up. Times are those of a monotonic clock, in nanoseconds.
 */
public final class PublishRate {
  private final long interval;
  private final long saved;
  private long next;

  public PublishRate(int perMinute, int burst, long now) {
    this.interval = TimeUnit.MINUTES.toNanos(1) / perMinute;
    this.saved = (burst - 1) * interval;
    this.next = now - saved;
  }

  /** How long until the next turn; zero if it is due. */
  public synchronized long delay(long now) {
    return Math.max(0, next - now);
  }

  /** Takes a turn if one is due. */
  public synchronized boolean take(long now) {
    if (delay(now) > 0) {
      return false;
    }
    next = Math.max(next, now - saved) + interval;
    return true;
  }
}
