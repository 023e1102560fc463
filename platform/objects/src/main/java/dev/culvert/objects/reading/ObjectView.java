package dev.culvert.objects.reading;

import dev.culvert.objects.types.PropertyValues;

/**
 * An object as readers get it.
 *
 * @param version 1 when it is created, and one more with each change
 */
public record ObjectView(
    String key, PropertyValues properties, boolean sourceVanished, long version) {
  public static ObjectView of(PropertyValues properties, boolean sourceVanished, long version) {
    return new ObjectView(properties.key(), properties, sourceVanished, version);
  }
}
