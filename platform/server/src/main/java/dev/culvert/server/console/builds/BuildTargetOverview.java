package dev.culvert.server.console.builds;

import dev.culvert.server.console.overview.Node;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.overview.Problem;
import dev.culvert.server.console.parts.State;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.Resource;
import java.util.List;

/**
 * Puts the targets of a kind of build on the overview, each in the state of its latest build.
 *
 * @param succeeded the state of one whose latest build succeeded
 */
public record BuildTargetOverview(BuildKind kind, State succeeded) implements OverviewContributor {
  public BuildTargetOverview(BuildKind kind) {
    this(kind, State.SUCCEEDED);
  }

  @Override
  public void addTo(OverviewBuilder overview) {
    for (Resource target : overview.resources(kind.target())) {
      List<Build> builds = overview.currentBuilds(target.rid());
      State state = State.ofLatest(builds.isEmpty() ? null : builds.get(0));
      overview.add(
          new Node(
              target.rid(),
              target.kind(),
              target.apiName(),
              state == State.SUCCEEDED ? succeeded : state));
      for (Build build : builds) {
        Failure error = build.error();
        if (error != null) {
          overview.report(
              target.rid(),
              new Problem(
                  target.kind(),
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
}
