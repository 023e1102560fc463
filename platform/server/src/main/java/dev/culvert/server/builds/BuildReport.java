package dev.culvert.server.builds;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Refreshes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * A build with all that it set off.
 *
 * @param settled whether the build and all of those have ended, or wait for a retry
 * @param heldBy the failed builds whose retry some of them wait for
 */
public record BuildReport(
    @JsonUnwrapped Build build, List<Build> downstream, boolean settled, List<Build> heldBy) {
  /** A build's followers are queued by its commit, so none is missed by looking after it. */
  public static BuildReport of(Handle handle, Build build) {
    List<Build> downstream = Builds.downstream(handle, build.rid());
    List<Build> all = Stream.concat(Stream.of(build), downstream.stream()).toList();
    Set<Build> heldBy = new LinkedHashSet<>();
    boolean settled = true;
    for (Build each : all) {
      if (settled && !each.status().hasEnded()) {
        List<Build> failures = Refreshes.failuresHolding(handle, each);
        heldBy.addAll(failures);
        settled = !failures.isEmpty();
      }
    }
    return new BuildReport(build, downstream, settled, List.copyOf(heldBy));
  }
}
