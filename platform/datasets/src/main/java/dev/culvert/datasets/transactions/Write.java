package dev.culvert.datasets.transactions;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What a write may do to its dataset.
 *
 * @param allowSchemaChanges lets a column go or change its kind; else that is SCHEMA_CHANGED
 * @param maxRemovedPercent the share of the held rows that may go; more is LIMIT_EXCEEDED
 * @param checkpoint runs on the staging thread several times a second, and throws to stop the write
 */
public record Write(
    WriteMode mode,
    boolean allowSchemaChanges,
    @Nullable BigDecimal maxRemovedPercent,
    Runnable checkpoint) {

  public static Write of(WriteMode mode) {
    return new Write(mode, false, null, () -> {});
  }

  public Write allowingSchemaChanges(boolean allowed) {
    return new Write(mode, allowed, maxRemovedPercent, checkpoint);
  }

  public Write removingAtMost(@Nullable BigDecimal percent) {
    return new Write(mode, allowSchemaChanges, percent, checkpoint);
  }

  public Write stoppedBy(Runnable check) {
    return new Write(mode, allowSchemaChanges, maxRemovedPercent, check);
  }
}
