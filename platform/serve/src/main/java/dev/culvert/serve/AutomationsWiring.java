package dev.culvert.serve;

import dev.culvert.objects.reading.Snapshots;
import dev.culvert.objects.types.TypeStates;
import dev.culvert.server.automations.AutomationCatalog;
import dev.culvert.server.automations.AutomationRoutes;
import dev.culvert.server.automations.AutomationRunner;
import dev.culvert.server.automations.AutomationViews;
import dev.culvert.server.automations.RunHistory;
import dev.culvert.server.automations.Traces;
import dev.culvert.server.automations.conditions.Feeds;
import dev.culvert.server.automations.conditions.Follower;
import dev.culvert.server.automations.conditions.Timetable;
import dev.culvert.server.automations.definition.Programs;
import dev.culvert.server.automations.effects.Actions;
import dev.culvert.server.automations.effects.FunctionCalls;
import dev.culvert.server.automations.effects.Performer;
import dev.culvert.server.automations.effects.SigningSecrets;
import dev.culvert.server.mail.Mailer;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limits;
import java.time.Clock;
import java.time.Duration;

/** Wires automations: their routes, their runner and their upkeep. */
final class AutomationsWiring {
  private final AutomationViews views;
  private final AutomationCatalog catalog;
  private final RunHistory runs;
  private final Traces traces;

  AutomationsWiring(Assembly assembly, SigningSecrets secrets) {
    Database database = assembly.database();
    Limits limits = assembly.limits();
    Mailer mailer = assembly.settings().mailer();
    Clock clock = Clock.systemUTC();
    TypeStates states = new TypeStates();
    Programs programs = new Programs();
    Follower follower = new Follower(states, programs, limits, clock);
    Timetable timetable =
        new Timetable(database, assembly.own(new Snapshots(database, states)), programs, clock);

    views = new AutomationViews(database, states, programs, mailer != null, clock);
    catalog = new AutomationCatalog(database, views, programs, follower, timetable, secrets, clock);
    runs = new RunHistory(database, limits, clock);
    traces = new Traces(database, states);
    new AutomationRoutes(catalog, views, runs, traces).addTo(assembly.api());

    FunctionCalls functions = new FunctionCalls(database, secrets, limits, clock);
    Performer performer =
        new Performer(database, new Actions(states, programs), functions, mailer, limits, clock);
    performer.bindTo(assembly.metrics());
    assembly
        .own(new AutomationRunner(database, follower, timetable, performer, limits, clock))
        .start();
    assembly.every(Duration.ofMinutes(10), "expire-runs", runs::expire);
    assembly.every(
        Duration.ofMinutes(1),
        "pin-unread-changes",
        () -> database.execute(handle -> Feeds.pinAll(handle, states)));
  }

  AutomationViews views() {
    return views;
  }

  AutomationCatalog catalog() {
    return catalog;
  }

  RunHistory runs() {
    return runs;
  }

  Traces traces() {
    return traces;
  }
}
