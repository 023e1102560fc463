package dev.culvert.store.connectivity;

import dev.culvert.store.resources.Resource;

/** A stored import. */
public record Import(Resource resource, String connectionRid, ImportDefinition definition) {
  /** The connection is stored with the definition, so that changing it makes a new version. */
  record Stored(String connectionRid, ImportDefinition definition) {}

  public static Import of(Resource resource) {
    Stored stored = resource.definition(Stored.class);
    return new Import(resource, stored.connectionRid(), stored.definition());
  }

  public String rid() {
    return resource.rid();
  }
}
