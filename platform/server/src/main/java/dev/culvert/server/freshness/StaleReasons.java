package dev.culvert.server.freshness;

import static java.util.Objects.requireNonNull;

import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.BuildSummary;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.streams.StreamActivity;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says why a type stays stale. Readers see this, so of the steps above the type it gives only names
 * and codes: their errors can quote queries and rows that are not for a reader's eyes.
 */
final class StaleReasons {
  private StaleReasons() {}

  /** The one that is furthest upstream comes first. */
  static List<Failure> of(UpstreamGraph graph) {
    return Stream.concat(
            graph.steps().stream()
                .flatMap(
                    step ->
                        step.lags(graph.now(), graph.maxAge())
                            ? of(graph, step).stream()
                            : outdated(step).stream()),
            graph.streams().stream().filter(UpstreamStream::isStale).map(StaleReasons::of))
        .toList();
  }

  private static Optional<Failure> outdated(BuildTarget step) {
    return step.inputs().stream()
        .filter(BuildTarget.Input::needsFullBuild)
        .findFirst()
        .map(
            input ->
                new Failure(
                    ErrorCode.NOT_INCREMENTAL,
                    "%s requires incremental builds, and its snapshot input \"%s\" has changed"
                        .formatted(step.described(), input.dataset()),
                    "Compute everything once: culvert transforms build "
                        + step.apiName()
                        + " --full"));
  }

  private static Optional<Failure> of(UpstreamGraph graph, BuildTarget step) {
    Failure obstacle = graph.obstacles().get(step.rid());
    if (obstacle != null) {
      // That one quotes the source's address.
      return Optional.of(
          obstacle.code() == ErrorCode.INVALID_DEFINITION
              ? new Failure(
                  obstacle.code(),
                  "the connection of " + step.described() + " does not fit its egress policy",
                  "See why: culvert connectivity test CONNECTION")
              : obstacle);
    }
    BuildSummary.FailureStreak failures = step.failures();
    if (step.kind() == BuildKind.OBJECT_SYNC) {
      return Optional.ofNullable(failures).map(BuildSummary.FailureStreak::failure);
    }
    if (failures != null) {
      ErrorCode code = failures.failure().code();
      return Optional.of(
          new Failure(
              code,
              "the last build of " + step.described() + " ended with " + code,
              "See why: culvert builds show " + failures.buildRid()));
    }
    return step.inputs().stream()
        .filter(input -> input.empty() && input.producerRid() == null)
        .findFirst()
        .map(
            input ->
                new Failure(
                    ErrorCode.TRANSFORM_FAILED,
                    "%s reads the dataset \"%s\", which has no transaction and no producer"
                        .formatted(step.described(), input.dataset()),
                    "Define an import or a transform for that dataset."));
  }

  private static Failure of(UpstreamStream stream) {
    return stream.datasetError() == null
        ? requireNonNull(stream.problem())
        : new Failure(
            stream.datasetError(),
            "the dataset of stream \"" + stream.apiName() + "\" cannot be written",
            "See why: culvert streams show " + stream.apiName());
  }

  /** Null if the stream is LIVE, and the type has the latest row of each of its keys. */
  static @Nullable Failure ofStream(
      String name,
      StreamActivity.Status status,
      @Nullable String adapterFailure,
      boolean rejected) {
    String stream = "stream \"" + name + "\"";
    String show = "culvert streams show " + name;
    return switch (status) {
      case SILENT ->
          new Failure(
              ErrorCode.UNAVAILABLE,
              stream + " is SILENT",
              "Check its publisher. See when it was last heard: " + show);
      case FAILING ->
          new Failure(
              ErrorCode.UNAVAILABLE,
              stream + " is FAILING: " + adapterFailure,
              "See its publisher's log. See since when: " + show);
      case LIVE ->
          rejected
              ? new Failure(
                  ErrorCode.VALUE_NOT_REPRESENTABLE,
                  "the latest row for a key of " + stream + " was rejected",
                  "Publish a good row or a deletion for that key. See why in culvert datasource list,"
                      + " or in the publisher's log and rejected.jsonl.")
              : null;
    };
  }
}
