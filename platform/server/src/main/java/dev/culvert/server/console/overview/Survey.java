package dev.culvert.server.console.overview;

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

/** Finds out how all of an ontology stands. Imports and datasets cost no query each. */
public final class Survey {
  private final Database database;
  private final Agents agents;
  private final StreamCatalog streams;
  private final HealthCatalog health;
  private final AutomationViews automations;
  private final TypeSurvey types;

  public Survey(
      Database database,
      Agents agents,
      StreamCatalog streams,
      HealthCatalog health,
      AutomationViews automations,
      TypeSurvey types) {
    this.database = database;
    this.agents = agents;
    this.streams = streams;
    this.health = health;
    this.automations = automations;
    this.types = types;
  }

  OverviewBuilder of(Scope scope, Ui ui) {
    return database.query(
        handle -> {
          OverviewBuilder found = new OverviewBuilder(Lineage.links(handle, scope.ontologyRid()));
          agents.list(scope).forEach(agent -> addAgent(found, ui, agent));
          for (Resource source :
              Resources.list(handle, scope.ontologyRid(), ResourceKind.CONNECTION)) {
            addSource(found, ui, Connections.load(handle, source));
          }
          streams.list(scope).forEach(stream -> addStream(found, ui, stream));
          addBuilt(found, handle, scope);
          types.addTo(found, scope, ui);
          health.list(scope).forEach(report -> addHealth(found, ui, report));
          automations.list(scope).forEach(automation -> addAutomation(found, ui, automation));
          return found;
        });
  }

  private static void addAgent(OverviewBuilder found, Ui ui, AgentState agent) {
    found.add(new Node(agent.rid(), ResourceKind.AGENT, agent.apiName(), State.of(agent.status())));
    if (agent.status() == AgentState.Status.OFFLINE) {
      found.report(
          agent.rid(),
          new Problem(
              ResourceKind.AGENT,
              agent.apiName(),
              State.OFFLINE,
              ui.t("agent.is.OFFLINE"),
              ui.t("agent.do.OFFLINE"),
              agent.lastSeenAt(),
              null));
    }
  }

  private static void addSource(OverviewBuilder found, Ui ui, Connection connection) {
    State state = State.ofSource(Entry.of(connection, List.of()));
    String name = connection.resource().apiName();
    found.add(new Node(connection.rid(), ResourceKind.CONNECTION, name, state));
    if (state == State.INCOMPLETE || state == State.LOCKED) {
      found.report(
          connection.rid(),
          new Problem(
              ResourceKind.CONNECTION,
              name,
              state,
              ui.t("source.is." + state),
              ui.t("source.do." + state),
              connection.loginFailedAt(),
              null));
    } else if (state == State.READY) {
      connection
          .obstacle()
          .ifPresent(
              why -> found.report(connection.rid(), failed(ResourceKind.CONNECTION, name, why)));
    }
  }

  private static void addStream(OverviewBuilder found, Ui ui, StreamReport stream) {
    String name = stream.apiName();
    State state = State.of(stream.status());
    found.add(new Node(stream.rid(), ResourceKind.STREAM, name, state));
    if (state != State.LIVE) {
      AdapterFailure failure = state == State.FAILING ? stream.adapterFailure() : null;
      found.report(
          stream.rid(),
          new Problem(
              ResourceKind.STREAM,
              name,
              state,
              ui.t("stream.is." + state),
              ui.t("stream.do." + state),
              failure == null ? stream.lastHeartbeatAt() : failure.since(),
              null));
    }
    if (stream.rejectedKeys() > 0) {
      found.report(
          stream.rid(),
          new Problem(
              ResourceKind.STREAM,
              name,
              State.WARNING,
              ui.t("stream.rejectedKeys", stream.rejectedKeys()),
              ui.t("stream.do.rejectedKeys"),
              null,
              null));
    }
    if (stream.datasetError() != null) {
      found.report(stream.rid(), failed(ResourceKind.STREAM, name, stream.datasetError()));
    }
  }

  private static void addBuilt(OverviewBuilder found, Handle handle, Scope scope) {
    Map<String, List<Build>> standing =
        Builds.current(handle, scope.ontologyRid()).stream()
            .collect(Collectors.groupingBy(Build::targetRid));
    for (ResourceKind kind :
        List.of(ResourceKind.IMPORT, ResourceKind.TRANSFORM, ResourceKind.OBJECT_TYPE)) {
      for (Resource target : Resources.list(handle, scope.ontologyRid(), kind)) {
        List<Build> builds = standing.getOrDefault(target.rid(), List.of());
        State state = State.ofLatest(builds.isEmpty() ? null : builds.get(0));
        boolean synced = kind == ResourceKind.OBJECT_TYPE && state == State.SUCCEEDED;
        found.add(new Node(target.rid(), kind, target.apiName(), synced ? State.SYNCED : state));
        for (Build build : builds) {
          Failure error = build.error();
          if (error != null) {
            found.report(
                target.rid(),
                new Problem(
                    kind,
                    target.apiName(),
                    State.FAILED,
                    error.message(),
                    error.hint(),
                    build.endedAt(),
                    build.rid()));
          }
        }
      }
    }
    for (Resource dataset : Resources.list(handle, scope.ontologyRid(), ResourceKind.DATASET)) {
      if (found.nodeOf(dataset.rid()).equals(dataset.rid())) {
        found.add(new Node(dataset.rid(), ResourceKind.DATASET, dataset.apiName(), State.UNFED));
      } else {
        found.addProduct(dataset.rid(), dataset.apiName());
      }
    }
  }

  private static void addHealth(OverviewBuilder found, Ui ui, HealthReport report) {
    for (HealthReport.Result check : report.checks()) {
      State state = State.of(check.status());
      if (state != State.PASSED) {
        String cause = ui.t("health.problem", ui.t("check." + check.type()), check.detail());
        found.report(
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

  private static void addAutomation(OverviewBuilder found, Ui ui, AutomationView automation) {
    String name = automation.definition().apiName();
    State state = State.ofAutomation(automation);
    found.add(new Node(automation.rid(), ResourceKind.AUTOMATION, name, state));
    if (state == State.FAILED || state == State.WARNING) {
      String cause =
          state == State.FAILED
              ? ui.t("automation.is.FAILED", automation.activity().failedRuns())
              : automation.warnings().get(0);
      found.report(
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

  private static Problem failed(ResourceKind kind, String name, Failure why) {
    return new Problem(kind, name, State.FAILED, why.message(), why.hint(), null, null);
  }
}
