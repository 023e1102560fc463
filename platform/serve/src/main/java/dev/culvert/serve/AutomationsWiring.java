package dev.culvert.serve;

import dev.culvert.objects.reading.Snapshots;
import dev.culvert.objects.types.TypeStates;
import dev.culvert.server.automations.AutomationCatalog;
import dev.culvert.server.automations.AutomationRoutes;
import dev.culvert.server.automations.AutomationRunner;
import dev.culvert.server.automations.AutomationViews;
import dev.culvert.server.automations.RunHistory;
import dev.culvert.server.automations.TraceReader;
import dev.culvert.server.automations.conditions.AutomationCursors;
import dev.culvert.server.automations.conditions.ChangeEvaluator;
import dev.culvert.server.automations.conditions.ScheduleEvaluator;
import dev.culvert.server.automations.definition.Programs;
import dev.culvert.server.automations.effects.Actions;
import dev.culvert.server.automations.effects.EffectExecutor;
import dev.culvert.server.automations.effects.FunctionCalls;
import dev.culvert.server.automations.effects.SigningSecrets;
import dev.culvert.server.console.Menu;
import dev.culvert.server.console.automations.AutomationOverview;
import dev.culvert.server.console.automations.AutomationPages;
import dev.culvert.server.mail.Mailer;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.ResourceKind;
import java.time.Clock;
import java.time.Duration;

/** Wires automations: their routes, their runner and their upkeep. */
final class AutomationsWiring {

  private AutomationsWiring() {}

  static void wire(NodeContext context, SigningSecrets secrets) {
    Database database = context.database();
    Limits limits = context.limits();
    Mailer mailer = context.settings().mailer();
    Clock clock = Clock.systemUTC();
    TypeStates states = new TypeStates();
    Programs programs = new Programs();
    ChangeEvaluator evaluator = new ChangeEvaluator(states, programs, limits, clock);
    ScheduleEvaluator schedules =
        new ScheduleEvaluator(
            database, context.own(new Snapshots(database, states)), programs, clock);

    AutomationViews views = new AutomationViews(database, states, programs, mailer != null, clock);
    AutomationCatalog catalog =
        new AutomationCatalog(database, views, programs, evaluator, schedules, secrets, clock);
    RunHistory runs = new RunHistory(database, limits, clock);
    TraceReader traces = new TraceReader(database, states);
    context.definitions().add(catalog);
    new AutomationRoutes(catalog, views, runs, traces).addTo(context.api());
    new AutomationPages(views, catalog, runs, traces, context.drafts()).addTo(context.pages());
    context.menu().add(Menu.Group.USE, 30, ResourceKind.AUTOMATION);
    context.overview().nodes(ResourceKind.AUTOMATION, new AutomationOverview(views));

    FunctionCalls functions = new FunctionCalls(database, secrets, limits, clock);
    EffectExecutor performer =
        new EffectExecutor(
            database, new Actions(states, programs), functions, mailer, limits, clock);
    performer.bindTo(context.metrics());
    context
        .own(new AutomationRunner(database, evaluator, schedules, performer, limits, clock))
        .start();
    context.every(Duration.ofMinutes(10), "expire-runs", runs::expire);
    context.every(
        Duration.ofMinutes(1),
        "pin-unread-changes",
        () -> database.execute(handle -> AutomationCursors.pinAll(handle, states)));
  }
}
