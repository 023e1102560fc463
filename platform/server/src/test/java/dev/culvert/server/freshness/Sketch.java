package dev.culvert.server.freshness;

import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.BuildSummary;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A graph drawn by hand. Times are seconds, and every step starts out up to date at 1,000. */
final class Sketch {
  private final Map<String, Draft> steps = new LinkedHashMap<>();
  final List<UpstreamStream> streams = new ArrayList<>();
  final Map<String, Failure> obstacles = new HashMap<>();
  long now = 1_000;

  static final class Draft {
    BuildKind kind;
    List<String> from;
    long definedAt;
    BuildSummary.Success success = new BuildSummary.Success(at(999), at(1_000));
    BuildSummary.FailureStreak failures;
    BuildTarget.Activity activity = BuildTarget.Activity.IDLE;
    boolean unread;
    boolean missedRefresh;
    boolean readsClock;

    Draft failed(int times, long when) {
      failures =
          new BuildSummary.FailureStreak(
              times,
              "its-build",
              at(when),
              new Failure(ErrorCode.SOURCE_QUERY_FAILED, "row Smith", "key Smith"),
              missedRefresh);
      return this;
    }

    Draft built(long started, long ended) {
      success = new BuildSummary.Success(at(started), at(ended));
      return this;
    }

    Draft behind(BuildTarget.Activity doing) {
      unread = true;
      activity = doing;
      return this;
    }
  }

  /**
   * Each is {@code name<producer,producer}, upstream first. A {@code ~} marks a snapshot input that
   * outdates nothing, a {@code +} one that does, and a {@code !} one that needs a full build.
   */
  Sketch(String... lines) {
    for (String line : lines) {
      String[] parts = line.split("[<,]");
      Draft draft = new Draft();
      draft.from = List.of(parts).subList(1, parts.length);
      draft.kind =
          parts.length == 1
              ? BuildKind.IMPORT
              : parts[0].equals("type") ? BuildKind.OBJECT_SYNC : BuildKind.TRANSFORM;
      steps.put(parts[0], draft);
    }
  }

  static Instant at(long second) {
    return Instant.ofEpochSecond(second);
  }

  Draft step(String name) {
    return steps.get(name);
  }

  UpstreamGraph graph() {
    List<BuildTarget> all = new ArrayList<>();
    steps.forEach(
        (name, draft) ->
            all.add(
                new BuildTarget(
                    name,
                    draft.kind,
                    name,
                    at(draft.definedAt),
                    draft.from.stream().map(each -> input(each, draft)).toList(),
                    draft.success,
                    draft.failures,
                    draft.activity,
                    draft.readsClock)));
    return new UpstreamGraph(
        at(now), Duration.ofSeconds(300), all, List.copyOf(streams), obstacles);
  }

  List<String> due() {
    return graph().due(at(now)).stream().map(BuildTarget::rid).toList();
  }

  private BuildTarget.Input input(String written, Draft reader) {
    String name = written.replaceFirst("[~+!]", "");
    BuildTarget.OnChange onChange =
        switch (written.charAt(0)) {
          case '~' -> BuildTarget.OnChange.NOTHING;
          case '+' -> BuildTarget.OnChange.RECOMPUTES;
          case '!' -> BuildTarget.OnChange.NEEDS_FULL_BUILD;
          default -> BuildTarget.OnChange.TRIGGERS;
        };
    boolean orphan = name.equals("orphan");
    boolean empty = orphan || (steps.containsKey(name) && step(name).success == null);
    return new BuildTarget.Input(
        name, orphan ? null : name, onChange, empty, !empty && reader.unread);
  }
}
