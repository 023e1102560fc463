package dev.culvert.server.freshness;

import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.ResourceKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An import, a transform or a type's sync, as it stands.
 *
 * @param definedAt when its definition last changed
 * @param inputs the datasets that it reads; an import has none
 * @param success its last build that succeeded
 * @param setback the builds since then that failed or were cancelled
 */
record Step(
    String rid,
    ResourceKind kind,
    String apiName,
    Instant definedAt,
    List<Input> inputs,
    @Nullable Success success,
    @Nullable Setback setback,
    Activity activity) {
  private static final Duration FIRST_PAUSE = Duration.ofMinutes(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  /** What its builds are doing. */
  enum Activity {
    IDLE,
    BUILDING,
    /** The running build has failed an attempt. */
    RETRYING
  }

  /**
   * A dataset that a step reads.
   *
   * @param producerRid an import, a transform or a stream; null if it has been deleted
   * @param triggers false for a snapshot input
   * @param empty whether it has no transaction yet
   * @param unread whether it triggers the step, and has a change that the step has not taken in
   */
  record Input(
      String dataset,
      @Nullable String producerRid,
      boolean triggers,
      boolean empty,
      boolean unread) {}

  record Success(Instant startedAt, Instant endedAt) {}

  /** How many builds in a row did not succeed, and the last of them. */
  record Setback(int count, String buildRid, Instant endedAt, Failure failure) {}

  /** Whether it has something to do for a reader who came at that time. */
  boolean lags(Instant asOf, Duration maxAge) {
    if (success == null) {
      return true;
    }
    return kind == ResourceKind.IMPORT
        ? Duration.between(success.endedAt(), asOf).compareTo(maxAge) > 0
        : !followsDefinition() || inputs.stream().anyMatch(Input::unread);
  }

  boolean followsDefinition() {
    return success != null && !success.startedAt().isBefore(definedAt);
  }

  /** A change of the definition may be the cure, so earlier failures do not count. */
  boolean isFailing() {
    return setback != null && setback.endedAt().isAfter(definedAt);
  }

  boolean isBackingOff(Instant now) {
    return setback != null
        && isFailing()
        && now.isBefore(setback.endedAt().plus(pause(setback.count())));
  }

  String described() {
    return kind.noun() + " \"" + apiName + "\"";
  }

  private static Duration pause(int failures) {
    Duration doubled = FIRST_PAUSE.multipliedBy(1L << Math.min(failures - 1, 10));
    return doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE;
  }
}
