package dev.culvert.store.streams;

import dev.culvert.store.resources.Resource;
import java.util.List;

/**
 * A stream as it was defined.
 *
 * @param id stands for it in the tables that have many rows of it
 * @param key the fields that together identify a row; they never change
 */
public record Stream(Resource resource, int id, List<String> key) {
  public String rid() {
    return resource.rid();
  }

  public String ontologyRid() {
    return resource.ontologyRid();
  }

  public String apiName() {
    return resource.apiName();
  }
}
