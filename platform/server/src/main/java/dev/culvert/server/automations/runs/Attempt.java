package dev.culvert.server.automations.runs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.culvert.server.automations.definition.Automation;
import dev.culvert.server.automations.definition.Effect;
import dev.culvert.server.freshness.Refresh;
import dev.culvert.store.errors.Failure;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pending run, as it was read in order to perform it.
 *
 * @param objects a JSON array
 * @param sync where their type stood when the run got them
 * @param digestOf the number of objects that its mail is about, or null if another run sends that
 * @param failures since it was made or replayed
 * @param failed the run whose {@code onFailure} effects it has, if any
 */
public record Attempt(
    Automation automation,
    String rid,
    int revision,
    String chainId,
    int depth,
    @Nullable String typeRid,
    List<String> keys,
    String objects,
    @Nullable Sync sync,
    @Nullable Long digestOf,
    Instant createdAt,
    int failures,
    List<Run.Outcome> outcomes,
    @Nullable Failed failed) {

  /** As a listing's {@code sync} says it. */
  public record Sync(boolean stale, @Nullable Instant sourcesReadAt, @Nullable Failure error) {
    static Sync of(Refresh.Status status) {
      return new Sync(
          status.stale(),
          status.sourcesReadAt(),
          status.reasons().stream().findFirst().orElse(null));
    }
  }

  /** A run that failed for good. */
  public record Failed(String run, @Nullable Failure error) {}

  /** Those of the definition as it is now, so that a correction reaches a run that is retried. */
  public List<Effect> effects() {
    return failed == null ? automation.definition().effects() : automation.definition().onFailure();
  }

  /**
   * The id of the effect at that place. It stays when other effects come or go, and when a mail's
   * subject or an action's expressions change. Standard Webhooks allows no full stop in it.
   */
  public String idOf(int index) {
    Effect effect = effects().get(index);
    long twins =
        effects().stream()
            .limit(index)
            .filter(
                other ->
                    other.kind().equals(effect.kind()) && other.target().equals(effect.target()))
            .count();
    String identity = String.join(" ", rid, effect.kind(), Long.toString(twins), effect.target());
    return "msg_" + Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, 32);
  }

  public boolean hasDone(String id) {
    return outcomes.stream()
        .anyMatch(each -> each.id().equals(id) && each.status() == Run.Status.SUCCEEDED);
  }

  /** With this in place of any failure before it. */
  public Attempt with(Run.Outcome outcome) {
    Stream<Run.Outcome> done =
        outcomes.stream().filter(each -> each.status() == Run.Status.SUCCEEDED);
    return copy(revision, digestOf, Stream.concat(done, Stream.of(outcome)).toList());
  }

  Attempt copy(int newRevision, @Nullable Long newDigestOf, List<Run.Outcome> newOutcomes) {
    return new Attempt(
        automation,
        rid,
        newRevision,
        chainId,
        depth,
        typeRid,
        keys,
        objects,
        sync,
        newDigestOf,
        createdAt,
        failures,
        newOutcomes,
        failed);
  }
}
