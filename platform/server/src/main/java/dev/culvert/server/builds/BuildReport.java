package dev.culvert.server.builds;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.Builds;
import java.util.List;
import org.jdbi.v3.core.Handle;

/**
 * A build with all that it set off.
 *
 * @param settled whether the build and all of those have ended
 */
public record BuildReport(@JsonUnwrapped Build build, List<Build> downstream, boolean settled) {
  /** A build's followers are queued by its commit, so none is missed by looking after it. */
  public static BuildReport of(Handle handle, Build build) {
    List<Build> downstream = Builds.downstream(handle, build.rid());
    boolean settled =
        build.status().hasEnded() && downstream.stream().allMatch(each -> each.status().hasEnded());
    return new BuildReport(build, downstream, settled);
  }
}
