package dev.culvert.server.definitions;

import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;

/** A resource as a definition names it, which need not exist yet. */
public record ResourceName(ResourceKind kind, String reference) {
  public static ResourceName of(Resource resource) {
    return new ResourceName(resource.kind(), resource.apiName());
  }

  public static ResourceName dataset(String reference) {
    return new ResourceName(ResourceKind.DATASET, reference);
  }
}
