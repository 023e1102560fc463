package dev.culvert.store.connectivity;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an APPEND import's checks of itself have found.
 *
 * @param passedAt when a check last found the dataset equal to the source
 * @param nextAt the time before which no build checks; null while the check is cheap
 * @param purged the rows that the dataset keeps, and that the source no longer has
 * @param volatileColumns those whose values differ on each run, which no check can compare
 * @param ceiling a cursor value that lies far above the rest, and must not become the watermark
 */
public record Verification(
    @Nullable Instant passedAt,
    @Nullable Instant nextAt,
    ResultDigest purged,
    List<String> volatileColumns,
    @Nullable BigDecimal ceiling) {
  public static final Verification NONE =
      new Verification(null, null, ResultDigest.EMPTY, List.of(), null);

  private static final Duration CHEAP = Duration.ofSeconds(1);

  /** So that checks take 2% of the time. */
  private static final int PAUSE_PER_CHECK = 49;

  public boolean isDue(Instant now) {
    return nextAt == null || !now.isBefore(nextAt);
  }

  /** After a check that took the source so long, whatever came of it. */
  public Verification tried(Duration cost, Instant now) {
    Instant next = cost.compareTo(CHEAP) < 0 ? null : now.plus(cost.multipliedBy(PAUSE_PER_CHECK));
    return new Verification(passedAt, next, purged, volatileColumns, ceiling);
  }

  public Verification passed(Instant now) {
    return new Verification(now, nextAt, purged, volatileColumns, ceiling);
  }

  public Verification withPurged(ResultDigest rows) {
    return new Verification(passedAt, nextAt, rows, volatileColumns, ceiling);
  }

  public Verification withVolatileColumns(List<String> names) {
    return new Verification(passedAt, nextAt, purged, names, ceiling);
  }

  public Verification withCeiling(@Nullable BigDecimal position) {
    return new Verification(passedAt, nextAt, purged, volatileColumns, position);
  }
}
