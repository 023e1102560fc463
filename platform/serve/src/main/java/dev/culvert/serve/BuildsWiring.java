package dev.culvert.serve;

import dev.culvert.server.builds.BuildRoutes;
import dev.culvert.server.console.Menu;
import dev.culvert.server.console.builds.BuildPages;
import dev.culvert.store.access.Role;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Claims;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import java.time.Duration;

/** Wires the server's side of the queue of builds. */
final class BuildsWiring {
  private BuildsWiring() {}

  static void wire(NodeContext context) {
    Database database = context.database();
    Limits limits = context.limits();
    new BuildRoutes(database).addTo(context.api());
    new BuildPages(database).addTo(context.pages());
    context.menu().add(Menu.Group.SHAPE, 30, "builds", Role.DEVELOPER);
    context.every(
        Duration.ofSeconds(2),
        "end-hopeless-builds",
        () -> database.useTransaction(handle -> Claims.endTimedOut(handle, limits)));
    Duration history = Duration.ofDays(limits.get(Limit.BUILD_DAYS));
    context.every(
        Duration.ofHours(1),
        "expire-builds",
        () -> database.execute(handle -> Builds.expire(handle, history)));
  }
}
