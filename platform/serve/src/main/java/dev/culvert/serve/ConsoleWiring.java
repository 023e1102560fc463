package dev.culvert.serve;

import dev.culvert.server.access.RestoredAccess;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.console.Console;
import dev.culvert.server.console.ConsoleSessions;
import dev.culvert.server.console.Pages;
import dev.culvert.server.console.agents.AgentPages;
import dev.culvert.server.console.automations.AutomationPages;
import dev.culvert.server.console.builds.BuildPages;
import dev.culvert.server.console.datasets.DatasetPages;
import dev.culvert.server.console.health.HealthPages;
import dev.culvert.server.console.imports.ImportPages;
import dev.culvert.server.console.objects.ExplorerPages;
import dev.culvert.server.console.objects.TypePages;
import dev.culvert.server.console.overview.HomePages;
import dev.culvert.server.console.overview.OverviewPages;
import dev.culvert.server.console.overview.RestoredPages;
import dev.culvert.server.console.overview.Survey;
import dev.culvert.server.console.overview.TypeSurvey;
import dev.culvert.server.console.parts.Drafts;
import dev.culvert.server.console.sources.ExplorePages;
import dev.culvert.server.console.sources.SourcePages;
import dev.culvert.server.console.streams.StreamPages;
import dev.culvert.server.console.transforms.TransformPages;
import dev.culvert.server.health.HealthCatalog;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.transforms.TransformCatalog;
import dev.culvert.store.database.Database;
import java.time.Clock;
import java.time.Duration;

/** Wires the web console to the services that the API uses. */
final class ConsoleWiring {

  private final Database database;
  private final Pages pages;
  private final Drafts drafts;

  ConsoleWiring(NodeContext context) {

    database = context.database();
    pages = context.pages();
    drafts = new Drafts(database, context.limits());
    ConsoleSessions.addTo(context.api(), database);
    context.every(
        Duration.ofHours(1),
        "expire-console-sessions",
        () -> database.execute(ConsoleSessions::expire));
    new HomePages(database).addTo(pages);
    new BuildPages(database).addTo(pages);
  }

  void addSources(Agents agents, ConnectivityWiring.Services sources) {
    new AgentPages(agents, drafts).addTo(pages);
    new SourcePages(database, sources.inventory(), sources.connections(), drafts).addTo(pages);
    new ExplorePages(database, sources.exploration()).addTo(pages);
    new ImportPages(database, sources.inventory(), sources.imports(), drafts).addTo(pages);
  }

  void addData(DatasetsWiring datasets, TransformCatalog transforms, HealthCatalog health) {
    new DatasetPages(database, datasets.catalog(), datasets.datasets()).addTo(pages);
    new TransformPages(database, transforms, drafts).addTo(pages);
    new HealthPages(health, datasets.catalog(), drafts).addTo(pages);
  }

  void addObjects(ObjectsWiring objects, DatasetsWiring datasets, StreamCatalog streams) {
    new StreamPages(database, streams, objects.datasources(), drafts).addTo(pages);
    new TypePages(database, objects.types(), objects.datasources(), datasets.catalog(), drafts)
        .addTo(pages);
    new ExplorerPages(database, objects.types(), objects.access(), objects.subscriptions())
        .addTo(pages);
  }

  void addOverview(
      Agents agents,
      StreamCatalog streams,
      HealthCatalog health,
      AutomationsWiring automations,
      ObjectsWiring objects) {
    TypeSurvey types = new TypeSurvey(objects.types(), objects.datasources());
    RestoredAccess restored = new RestoredAccess(database);
    new RestoredPages(restored).addTo(pages);
    new OverviewPages(
            restored, new Survey(database, agents, streams, health, automations.views(), types))
        .addTo(pages);
  }

  void addAutomations(AutomationsWiring automations) {
    new AutomationPages(
            automations.views(),
            automations.catalog(),
            automations.runs(),
            automations.traces(),
            drafts)
        .addTo(pages);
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
