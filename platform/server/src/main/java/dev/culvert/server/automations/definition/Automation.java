package dev.culvert.server.automations.definition;

import dev.culvert.store.resources.Resource;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A stored automation.
 *
 * @param typeRid null for a time condition without objects
 * @param broken whether a failed run has said that its condition no longer fits its type
 * @param whereErrors how often {@code where} failed, since the condition was put
 */
public record Automation(
    Resource resource,
    AutomationDefinition definition,
    @Nullable String typeRid,
    boolean paused,
    @Nullable Instant nextTimeAt,
    @Nullable Instant nextEvaluationAt,
    @Nullable String sealedSecret,
    boolean broken,
    long whereErrors,
    @Nullable String whereError) {
  public String rid() {
    return resource.rid();
  }
}
