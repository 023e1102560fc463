package dev.culvert.serve;

import static com.google.common.base.Preconditions.checkState;

import dev.culvert.server.access.RestoredAccess;
import dev.culvert.server.console.Console;
import dev.culvert.server.console.ConsoleSessions;
import dev.culvert.server.console.overview.HomePages;
import dev.culvert.server.console.overview.OverviewPages;
import dev.culvert.server.console.overview.RestoredPages;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.ResourceKind;
import java.time.Clock;
import java.time.Duration;

/** Wires what of the console belongs to no feature: its sessions, its home and the overview. */
final class ConsoleWiring {
  private ConsoleWiring() {}

  /** Comes after every feature, and fails if a kind of resource has been left out. */
  static void wire(NodeContext context) {
    for (ResourceKind kind : ResourceKind.values()) {
      checkState(context.menu().covers(kind), "%s has no menu entry", kind);
      checkState(context.overview().covers(kind), "%s is not on the overview", kind);
    }
    Database database = context.database();
    ConsoleSessions.addTo(context.api(), database);
    context.every(
        Duration.ofHours(1),
        "expire-console-sessions",
        () -> database.execute(ConsoleSessions::expire));
    RestoredAccess restored = new RestoredAccess(database);
    new HomePages(database).addTo(context.pages());
    new RestoredPages(restored).addTo(context.pages());
    new OverviewPages(restored, database, context.overview()).addTo(context.pages());
  }

  /** With all the pages that have been added. */
  static Console console(NodeContext context) {
    ServeSettings settings = context.settings();
    boolean secure = settings.certificate() != null || settings.behindProxy();
    return new Console(
        new Console.Settings(secure, settings.listen().port(), settings.limits()),
        context.database(),
        context.pages(),
        Clock.systemUTC());
  }
}
