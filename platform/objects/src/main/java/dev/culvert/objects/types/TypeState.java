package dev.culvert.objects.types;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an object type's objects stand.
 *
 * @param layout null until the first sync has committed; until then the type has no tables
 * @param lastChange the number of its latest change; they count from 1, without gaps
 * @param heldBy the build that alone may write the objects for now
 * @param holds how often a sync has taken hold of the type
 */
public record TypeState(
    long id,
    String rid,
    @Nullable TypeLayout layout,
    long lastChange,
    long live,
    long vanished,
    List<DerivedError> derivedErrors,
    @Nullable Instant syncedAt,
    @Nullable String heldBy,
    long holds,
    Restores restores) {

  /** How often a derived property could not be computed since the last full sync, and why last. */
  public record DerivedError(String property, long count, String key, String message) {}

  public String objectTable() {
    return "object_" + id;
  }

  public String changeTable() {
    return "object_change_" + id;
  }
}
