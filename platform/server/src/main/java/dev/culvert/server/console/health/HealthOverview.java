package dev.culvert.server.console.health;

import dev.culvert.server.agents.AgentState;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.automations.AutomationView;
import dev.culvert.server.automations.AutomationViews;
import dev.culvert.server.connectivity.Entry;
import dev.culvert.server.console.Ui;
import dev.culvert.server.console.parts.State;
import dev.culvert.server.health.HealthCatalog;
import dev.culvert.server.health.HealthReport;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamReport;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.streams.StreamActivity.AdapterFailure;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.overview.Node;
import dev.culvert.server.console.overview.Problem;

/** Lists the checks that have not passed on the overview. */
public final class HealthOverview implements OverviewContributor {
  private final HealthCatalog health;

  public HealthOverview(HealthCatalog health) { this.health = health; }

  @Override
  public void addTo(OverviewBuilder overview) { health.list(overview.scope()).forEach(report -> addHealth(overview, overview.ui(), report)); }

  private static void addHealth(OverviewBuilder overview, Ui ui, HealthReport report) {
    for (HealthReport.Result check : report.checks()) {
      State state = State.of(check.status());
      if (state != State.PASSED) {
        String cause = ui.t("health.problem", ui.t("check." + check.type()), check.detail());
        overview.report(
            report.rid(),
            new Problem(
                report.kind(),
                report.apiName(),
                state,
                cause,
                ui.t("check.do." + check.type()),
                check.since(),
                null));
      }
    }
  }
}
