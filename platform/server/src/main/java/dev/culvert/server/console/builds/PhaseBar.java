package dev.culvert.server.console.builds;

import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.Progress;
import java.util.ArrayList;
import java.util.List;

/** A phase on its build's time line, which is {@link #WIDTH} long. */
public record PhaseBar(Progress.Phase phase, long x, long width) {
  public static final int WIDTH = 1_000;

  private static final int LEAST_WIDTH = 4;

  public static List<PhaseBar> of(Build build) {
    List<Progress.Phase> phases = build.progress().phases();
    long total = Math.max(1, phases.stream().mapToLong(Progress.Phase::millis).sum());
    List<PhaseBar> bars = new ArrayList<>();
    long elapsed = 0;
    for (Progress.Phase phase : phases) {
      long width = Math.max(LEAST_WIDTH, phase.millis() * WIDTH / total);
      bars.add(new PhaseBar(phase, Math.min(elapsed * WIDTH / total, WIDTH - width), width));
      elapsed += phase.millis();
    }
    return bars;
  }
}
