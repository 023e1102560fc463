package dev.culvert.server.console.overview;

import dev.culvert.server.console.parts.State;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.ResourceKind;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Something that is broken now.
 *
 * @param buildRid the build that tells more, if there is one
 */
public record Problem(
    ResourceKind kind,
    String name,
    State state,
    String cause,
    String remedy,
    @Nullable Instant since,
    @Nullable String buildRid) {
  public static Problem failed(ResourceKind kind, String name, Failure why) {
    return new Problem(kind, name, State.FAILED, why.message(), why.hint(), null, null);
  }
}
