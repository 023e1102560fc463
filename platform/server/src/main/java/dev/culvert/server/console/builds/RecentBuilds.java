package dev.culvert.server.console.builds;

import static java.util.Objects.requireNonNullElse;

import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildStatus;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.database.Database;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The latest builds of one import, transform or object type, newest first. */
public record RecentBuilds(List<Build> builds) {
  private static final int SHOWN = 30;

  public static RecentBuilds of(Database database, String targetRid) {
    return new RecentBuilds(database.query(handle -> Builds.of(handle, targetRid, SHOWN)));
  }

  /** The one that is running, else the newest. */
  public @Nullable Build current() {
    return builds.stream()
        .filter(build -> build.status() == BuildStatus.RUNNING)
        .findFirst()
        .or(() -> builds.stream().findFirst())
        .orElse(null);
  }

  /** How often a page that shows them should look again. */
  public int refreshSeconds() {
    return builds.stream().allMatch(build -> build.status().hasEnded()) ? 5 : 1;
  }

  public Chart durations() {
    return Chart.of(builds, SHOWN, build -> requireNonNullElse(build.durationMillis(), 0L));
  }

  public Chart rows() {
    return Chart.of(builds, SHOWN, RecentBuilds::rowsRead);
  }

  /** So far, unless it has committed. */
  public static long rowsRead(Build build) {
    return build.status() == BuildStatus.SUCCEEDED
        ? build.result().rowsRead()
        : build.progress().rows();
  }
}
