package dev.culvert.store.connectivity;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A sudden loss of rows that an import has read and not committed, since a table that is being
 * reloaded looks the same.
 *
 * @param rowsLeft how many the dataset would have had
 * @param reconciling whether a reconciliation read it
 * @param retriedAt when Culvert last asked for another read by itself
 */
public record RemovalHold(
    Instant heldAt, long rowsLeft, boolean reconciling, @Nullable Instant retriedAt) {
  public static final Duration WAIT = Duration.ofMinutes(15);

  /** An older hold confirms nothing: tonight's reload looks just like last night's. */
  private static final Duration LIFETIME = Duration.ofHours(1);

  private static final long LEAST_ROWS = 100;

  /** Two reads agree within a twentieth of the dataset, since a table in use never stands still. */
  private static final long TOLERANCE = 20;

  public static boolean isSuddenLoss(long rowsBefore, long rowsAfter) {
    return rowsBefore >= LEAST_ROWS && 2 * rowsAfter < rowsBefore;
  }

  /** Whether another read has found the same loss. */
  public boolean agreesWith(long rowsBefore, long rowsAfter, Instant now) {
    return now.isBefore(heldAt.plus(LIFETIME))
        && TOLERANCE * Math.abs(rowsAfter - rowsLeft) <= rowsBefore;
  }

  public boolean hasWaited(Instant now) {
    return !now.isBefore(heldAt.plus(WAIT));
  }

  /** Once for certain, and again while the hold can still be confirmed. */
  boolean retryIsDue(Instant now) {
    return retriedAt == null
        ? hasWaited(now)
        : !now.isBefore(retriedAt.plus(WAIT)) && now.isBefore(heldAt.plus(LIFETIME));
  }
}
