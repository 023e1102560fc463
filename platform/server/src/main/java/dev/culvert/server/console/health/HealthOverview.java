package dev.culvert.server.console.health;

import dev.culvert.server.console.Ui;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.overview.Problem;
import dev.culvert.server.console.parts.State;
import dev.culvert.server.health.HealthCatalog;
import dev.culvert.server.health.HealthReport;

/** Lists the checks that have not passed on the overview. */
public final class HealthOverview implements OverviewContributor {
  private final HealthCatalog health;

  public HealthOverview(HealthCatalog health) {
    this.health = health;
  }

  @Override
  public void addTo(OverviewBuilder overview) {
    health.list(overview.scope()).forEach(report -> addHealth(overview, overview.ui(), report));
  }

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
