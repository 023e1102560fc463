package dev.culvert.server.automations.runs;

import static java.util.Objects.requireNonNull;

import dev.culvert.objects.changes.Change;
import dev.culvert.objects.reading.ObjectView;
import dev.culvert.objects.types.PropertyValues;
import dev.culvert.server.automations.definition.Condition;
import dev.culvert.store.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * An object as a run keeps it and a function gets it.
 *
 * @param json written once, however many automations it sets off
 */
public record Match(String key, String json) {
  private record Sent(
      String key,
      Condition.@Nullable Move change,
      PropertyValues properties,
      @Nullable PropertyValues before,
      boolean sourceVanished,
      long version) {}

  public static Match of(Change change, Condition.Move move) {
    PropertyValues latest =
        change.after() == null ? requireNonNull(change.before()) : change.after();
    return of(
        new Sent(
            change.key(), move, latest, change.before(), change.after() == null, change.version()));
  }

  public static Match of(ObjectView object) {
    return of(new Sent(object.key(), null, object.properties(), null, false, object.version()));
  }

  private static Match of(Sent sent) {
    return new Match(sent.key(), Json.write(sent));
  }
}
