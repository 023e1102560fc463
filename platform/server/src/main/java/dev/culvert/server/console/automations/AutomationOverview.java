package dev.culvert.server.console.automations;

import dev.culvert.server.automations.AutomationView;
import dev.culvert.server.automations.AutomationViews;
import dev.culvert.server.console.Ui;
import dev.culvert.server.console.overview.Node;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.overview.Problem;
import dev.culvert.server.console.parts.State;
import dev.culvert.store.resources.ResourceKind;

/** Puts automations on the overview. */
public final class AutomationOverview implements OverviewContributor {
  private final AutomationViews automations;

  public AutomationOverview(AutomationViews automations) {
    this.automations = automations;
  }

  @Override
  public void addTo(OverviewBuilder overview) {
    automations
        .list(overview.scope())
        .forEach(automation -> addAutomation(overview, overview.ui(), automation));
  }

  private static void addAutomation(OverviewBuilder overview, Ui ui, AutomationView automation) {
    String name = automation.definition().apiName();
    State state = State.ofAutomation(automation);
    overview.add(new Node(automation.rid(), ResourceKind.AUTOMATION, name, state));
    if (state == State.FAILED || state == State.WARNING) {
      String cause =
          state == State.FAILED
              ? ui.t("automation.is.FAILED", automation.activity().failedRuns())
              : automation.warnings().get(0);
      overview.report(
          automation.rid(),
          new Problem(
              ResourceKind.AUTOMATION,
              name,
              state,
              cause,
              ui.t("automation.do." + state),
              null,
              null));
    }
  }
}
