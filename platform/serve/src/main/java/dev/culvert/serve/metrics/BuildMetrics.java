package dev.culvert.serve.metrics;

import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.builds.BuildEnd;
import dev.culvert.worker.builds.BuildLoop;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Counts one worker's builds. */
public final class BuildMetrics {
  private final MeterRegistry metrics;

  private BuildMetrics(MeterRegistry metrics) {
    this.metrics = metrics;
  }

  public static void watch(BuildLoop loop, MeterRegistry metrics) {
    BuildMetrics builds = new BuildMetrics(metrics);
    loop.onEnd(builds::count);
    for (BuildKind kind : BuildKind.values()) {
      Gauge.builder("culvert.builds.running", () -> loop.count(kind))
          .description("Builds that this worker is running")
          .tag("kind", label(kind))
          .register(metrics);
      // Prometheus sees no increase in a series that begins at 1.
      List.of("succeeded", "failed", "cancelled", "lost")
          .forEach(outcome -> builds.ended(kind, outcome).increment(0));
      builds.duration(kind);
      builds.countRows(kind, BuildResult.NONE);
    }
  }

  static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  private void count(BuildKind kind, BuildEnd end) {
    if (end instanceof BuildEnd.Succeeded succeeded) {
      ended(kind, "succeeded").increment();
      duration(kind).record(succeeded.took());
      countRows(kind, succeeded.result());
    } else if (end instanceof BuildEnd.Failed failed && failed.code() == ErrorCode.CANCELLED) {
      ended(kind, "cancelled").increment();
    } else if (end instanceof BuildEnd.Failed failed) {
      ended(kind, "failed").increment();
      Counter.builder("culvert.build.failures")
          .description("Failed builds, by their error's code")
          .tag("code", failed.code().name())
          .register(metrics)
          .increment();
    } else {
      ended(kind, "lost").increment();
    }
  }

  private Counter ended(BuildKind kind, String outcome) {
    return Counter.builder("culvert.builds")
        .description("Builds that this worker ended, or lost with their lease")
        .tags("kind", label(kind), "outcome", outcome)
        .register(metrics);
  }

  private Timer duration(BuildKind kind) {
    return Timer.builder("culvert.build.duration")
        .description("How long the builds that succeeded ran")
        .tag("kind", label(kind))
        .serviceLevelObjectives(
            LongStream.of(
                    100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_600_000)
                .mapToObj(Duration::ofMillis)
                .toArray(Duration[]::new))
        .register(metrics);
  }

  private void countRows(BuildKind kind, BuildResult result) {
    countRows(kind, "read", result.rowsRead());
    countRows(kind, "added", result.rowsAdded());
    countRows(kind, "changed", result.rowsChanged());
    countRows(kind, "removed", result.rowsRemoved());
  }

  private void countRows(BuildKind kind, String what, long rows) {
    Counter.builder("culvert.build.rows")
        .description("The rows of the builds that succeeded")
        .tags("kind", label(kind), "rows", what)
        .register(metrics)
        .increment((double) rows);
  }
}
