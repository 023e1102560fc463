package dev.culvert.worker.sources;

import java.time.Duration;

/**
 * What one visit to a source is called, and its bounds.
 *
 * @param rid the build's or the request's, which the source's administrator sees
 * @param timeout the source itself ends a statement after this long, even if the worker is gone
 * @param lockTimeout how long a statement waits for a lock before it gives way
 */
public record SessionOptions(
    String rid, Duration timeout, Duration lockTimeout, int maxColumns, int maxValueBytes) {

  /** Short, since statements that queue behind a waiting one are the source's own users. */
  public static final Duration LOCK_TIMEOUT = Duration.ofSeconds(10);

  public SessionOptions {
    if (!rid.matches("[\\w.:-]+")) {
      throw new IllegalArgumentException("Not fit to stand in SQL: " + rid);
    }
  }

  public SessionOptions(String rid, Duration timeout, int maxColumns, int maxValueBytes) {
    this(rid, timeout, LOCK_TIMEOUT, maxColumns, maxValueBytes);
  }

  /** Holds no character that needs quoting in a SQL literal or comment. */
  public String applicationName() {
    return "culvert " + rid;
  }
}
