package dev.culvert.server.freshness;

import dev.culvert.proto.wire.Backoff;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.BuildSummary.FailureStreak;
import dev.culvert.store.builds.BuildSummary.Success;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An import, a transform or a type's sync, as it stands.
 *
 * @param definedAt when its definition last changed
 * @param inputs the datasets that it reads; an import has none
 * @param success its last build that succeeded
 * @param failures the builds since then that failed or were cancelled
 * @param readsClock whether it is a transform whose result time alone can outdate
 */
record BuildTarget(
    String rid,
    BuildKind kind,
    String apiName,
    Instant definedAt,
    List<Input> inputs,
    @Nullable Success success,
    @Nullable FailureStreak failures,
    Activity activity,
    boolean readsClock) {
  private static final Backoff BACKOFF = new Backoff(Duration.ofMinutes(1), Duration.ofMinutes(10));

  /** What its builds are doing. */
  enum Activity {
    IDLE,
    /** Its build is queued behind builds above it, or their retries. */
    WAITING,
    BUILDING,
    /** The running build has failed an attempt. */
    RETRYING
  }

  /** What a change of an input does to the step. */
  enum OnChange {
    /** It queues a build. */
    TRIGGERS,
    /** The next build computes everything: a snapshot input under {@code mergeAndReplace}. */
    RECOMPUTES,
    /** The same under {@code requireIncremental}, where only {@code --full} may do that. */
    NEEDS_FULL_BUILD,
    /** Rows that were appended stay as they are. */
    NOTHING
  }

  /**
   * A dataset that a step reads.
   *
   * @param producerRid an import, a transform or a stream; null if it has been deleted
   * @param empty whether it has no transaction yet
   * @param changed whether it has a change that the step has not taken in
   */
  record Input(
      String dataset,
      @Nullable String producerRid,
      OnChange onChange,
      boolean empty,
      boolean changed) {
    boolean triggers() {
      return onChange == OnChange.TRIGGERS;
    }

    /** Whether the next build has a change to take in. */
    boolean unread() {
      return changed && (triggers() || onChange == OnChange.RECOMPUTES);
    }

    boolean needsFullBuild() {
      return changed && onChange == OnChange.NEEDS_FULL_BUILD;
    }
  }

  /** Whether it has something to do for a reader who came at that time. */
  boolean lags(Instant asOf, Duration maxAge) {
    if (success == null || isOlderThan(maxAge, asOf)) {
      return true;
    }
    return kind.readsSource()
        ? failures != null && failures.missedRefresh()
        : !followsDefinition() || inputs.stream().anyMatch(Input::unread);
  }

  /** Only what reads a source or the clock ages. */
  boolean isOlderThan(Duration age, Instant asOf) {
    return (kind.readsSource() || readsClock)
        && success != null
        && Duration.between(success.endedAt(), asOf).compareTo(age) > 0;
  }

  /** Whether a change that one of these producers brings makes it lag, yet queues no build. */
  boolean recomputesAfter(Set<String> producers) {
    return inputs.stream()
        .anyMatch(
            input ->
                input.onChange() == OnChange.RECOMPUTES && producers.contains(input.producerRid()));
  }

  boolean followsDefinition() {
    return success != null && !success.startedAt().isBefore(definedAt);
  }

  /** A change of the definition may be the fix, so earlier failures do not count. */
  boolean isFailing() {
    return failures != null && failures.endedAt().isAfter(definedAt);
  }

  boolean isBackingOff(Instant now) {
    return failures != null
        && isFailing()
        && now.isBefore(failures.endedAt().plus(BACKOFF.delay(failures.count())));
  }

  String described() {
    return kind.target().noun() + " \"" + apiName + "\"";
  }
}
