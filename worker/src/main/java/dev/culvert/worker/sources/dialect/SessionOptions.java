package dev.culvert.worker.sources.dialect;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limit;
import java.time.Duration;

/**
 * What one session with a source is called, and its bounds.
 *
 * @param rid the build's or the request's, which the source's administrator sees
 * @param timeout the source itself ends a statement after this long, even if the worker is gone
 * @param lockTimeout how long a statement waits for a lock before it gives way
 */
public record SessionOptions(
    String rid, Duration timeout, Duration lockTimeout, int maxColumns, int maxValueBytes) {

  /** Short, since statements that queue behind a waiting one are the source's own users. */
  public static final Duration LOCK_TIMEOUT = Duration.ofSeconds(10);

  private static final long ROW_SLACK = 4 << 20;

  public SessionOptions {
    if (!rid.matches("[\\w.:-]+")) {
      throw new IllegalArgumentException("Not fit to stand in SQL: " + rid);
    }
  }

  public SessionOptions(String rid, Duration timeout, int maxColumns, int maxValueBytes) {
    this(rid, timeout, LOCK_TIMEOUT, maxColumns, maxValueBytes);
  }

  /**
   * Drivers make room for a whole row before its values can be measured, and copy it more than
   * once. A row may hold eight values at their limit if a sixth of the heap does, and always one.
   */
  public long maxRowBytes() {
    return Math.max(
        maxValueBytes + ROW_SLACK,
        Math.min(Runtime.getRuntime().maxMemory() / 6, 8L * maxValueBytes + ROW_SLACK));
  }

  public CulvertException rowTooLarge() {
    return new CulvertException(
        ErrorCode.LIMIT_EXCEEDED,
        "A row is larger than %s bytes, which is too large for the limit of %s a value (%s)"
            .formatted(maxRowBytes(), maxValueBytes, Limit.IMPORT_VALUE_BYTES.setting()),
        "Leave the large column or row out of the query, or raise that limit and the worker's heap.");
  }

  /** Holds no character that needs quoting in a SQL literal or comment. */
  public String applicationName() {
    return "culvert " + rid;
  }
}
