package dev.culvert.store.builds;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a build did. For an object sync the three counts are objects created or restored, changed,
 * and vanished.
 *
 * @param watermark in the JSON form of the cursor column's type
 * @param affectedKeys how many keys an incremental transform computed again
 * @param reason why the build was not incremental
 */
public record BuildResult(
    boolean incremental,
    long rowsRead,
    long rowsAdded,
    long rowsChanged,
    long rowsRemoved,
    @Nullable JsonNode watermark,
    @Nullable String transactionRid,
    List<BuildWarning> warnings,
    @Nullable Long affectedKeys,
    @Nullable String reason) {

  /** What a build shows until it has committed. */
  public static final BuildResult NONE = counts(false, 0, 0, 0, 0);

  /** A result that has only counts. */
  public static BuildResult counts(
      boolean incremental, long read, long added, long changed, long removed) {
    return new BuildResult(
        incremental, read, added, changed, removed, null, null, List.of(), null, null);
  }
}
