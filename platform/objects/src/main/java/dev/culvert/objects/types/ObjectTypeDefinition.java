package dev.culvert.objects.types;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An object type as its user writes it.
 *
 * @param datasources null in a put that keeps the present ones
 */
public record ObjectTypeDefinition(
    String apiName,
    @Nullable String displayName,
    String primaryKey,
    Map<String, Property> properties,
    @Nullable List<Datasource> datasources,
    @Nullable Freshness freshness) {

  /** How old a type's imports may be before it is stale. */
  public record Freshness(long maxAgeSeconds) {
    public Freshness {
      if (maxAgeSeconds < 1) {
        throw invalidDefinition("maxAgeSeconds cannot be " + maxAgeSeconds, "Give 1 or more.");
      }
    }
  }

  public List<Datasource> sources() {
    return requireNonNullElse(datasources, List.of());
  }

  /** A property that the type is known to have. */
  public Property property(String name) {
    return requireNonNull(properties.get(name), name);
  }

  /** The column or field that holds a datasource's keys. */
  public String keyField(Datasource source) {
    return requireNonNull(source.propertyMapping().get(primaryKey));
  }

  ObjectTypeDefinition with(List<Datasource> sources) {
    return new ObjectTypeDefinition(
        apiName, displayName, primaryKey, properties, sources, freshness);
  }
}
