package dev.culvert.server.builds;

import static dev.culvert.store.access.Role.DEVELOPER;

import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import java.time.Duration;
import java.util.List;

/** The history of builds, waiting for one, and cancelling one. */
public final class BuildRoutes {
  private static final long POLL_NANOS = Duration.ofSeconds(1).toNanos();

  private final Database database;

  public BuildRoutes(Database database) {
    this.database = database;
  }

  public void addTo(Api api) {
    api.get("/builds", DEVELOPER, "List builds, newest first")
        .query("target", "before", "limit")
        .returnsList(Build.class, this::list);
    api.get("/builds/{build}", DEVELOPER, "Show a build and what it set off")
        .query("waitMillis")
        .returns(BuildReport.class, this::show);
    api.post("/builds/{build}/cancel", DEVELOPER, "Cancel a build")
        .returns(Build.class, this::cancel);
  }

  private List<Build> list(Call call) {
    String target = call.query("target").orElse(null);
    String before = call.query("before").orElse(null);
    long limit = call.number("limit", 1000, 1, 10_000);
    return database.query(
        handle -> Builds.list(handle, call.scope().ontologyRid(), target, before, limit));
  }

  /** Answers as soon as the build has settled, or when the wait is over. */
  private BuildReport show(Call call) throws InterruptedException {
    long deadline =
        System.nanoTime() + Duration.ofMillis(call.number("waitMillis", 0, 0, 60_000)).toNanos();
    try (Notifications.Watch changes = database.notifications().watch(Builds.TOPIC)) {
      while (true) {
        BuildReport report =
            database.query(
                handle ->
                    BuildReport.of(
                        handle,
                        Builds.get(handle, call.scope().ontologyRid(), call.path("build"))));
        long left = deadline - System.nanoTime();
        if (report.settled() || left <= 0) {
          return report;
        }
        changes.await(Duration.ofNanos(Math.min(left, POLL_NANOS)));
      }
    }
  }

  private Build cancel(Call call) {
    return database.inTransaction(
        handle -> BuildQueue.cancel(handle, call.scope().ontologyRid(), call.path("build")));
  }
}
