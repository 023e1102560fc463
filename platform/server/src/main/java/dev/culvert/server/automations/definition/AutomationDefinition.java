package dev.culvert.server.automations.definition;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to do, and when.
 *
 * @param onFailure what to do when a run has failed for good
 * @param replaces the jobs that it stands in for, to compare with
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record AutomationDefinition(
    String apiName,
    @Nullable String displayName,
    Condition condition,
    @Nullable Evaluation evaluation,
    List<Effect> effects,
    @Nullable List<Effect> onFailure,
    @Nullable List<Replaced> replaces) {
  private static final int MAX_EFFECTS = 20;

  /** A scheduled job. */
  public record Replaced(String name, BigDecimal runsPerDay) {
    public Replaced {
      if (runsPerDay.signum() < 0) {
        throw invalidDefinition("runsPerDay cannot be " + runsPerDay, "Give 0 or more.");
      }
    }
  }

  public AutomationDefinition {
    onFailure = requireNonNullElse(onFailure, List.of());
    replaces = requireNonNullElse(replaces, List.of());
    if (effects.isEmpty() || effects.size() + onFailure.size() > MAX_EFFECTS) {
      throw invalidDefinition(
          "effects: an automation has from 1 to " + MAX_EFFECTS + " effects",
          "Each is an action, a function or an email.");
    }
    if (condition.objectType() != null) {
      evaluation = requireNonNullElse(evaluation, new Evaluation(null, null));
    } else if (evaluation != null
        || Stream.concat(effects.stream(), onFailure.stream())
            .anyMatch(Effect.Action.class::isInstance)) {
      throw invalidDefinition(
          (evaluation != null ? "an evaluation" : "an action")
              + " needs objects, and the condition names no type",
          "Add objectType to the condition.");
    }
  }

  @Override
  public List<Effect> onFailure() {
    return requireNonNull(onFailure);
  }

  @Override
  public List<Replaced> replaces() {
    return requireNonNull(replaces);
  }

  /** Every effect by its place in the definition, such as {@code onFailure[0]}. */
  public Map<String, Effect> effectsByPlace() {
    Map<String, Effect> all = new LinkedHashMap<>();
    for (int i = 0; i < effects.size(); i++) {
      all.put("effects[" + i + "]", effects.get(i));
    }
    for (int i = 0; i < onFailure().size(); i++) {
      all.put("onFailure[" + i + "]", onFailure().get(i));
    }
    return all;
  }

  public boolean has(Class<? extends Effect> kind) {
    return effectsByPlace().values().stream().anyMatch(kind::isInstance);
  }

  /** When its time next comes, or for an object set, when it is next evaluated. */
  public List<Instant> nextRuns(Instant after, int count) {
    UnaryOperator<Instant> next =
        condition instanceof Condition.Time time ? time::next : requireNonNull(evaluation)::next;
    return Stream.iterate(next.apply(after), next).limit(count).toList();
  }
}
