package dev.culvert.server.console.builds;

import com.google.common.collect.Lists;
import dev.culvert.store.builds.Build;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * One bar for each build, the oldest on the left.
 *
 * @param most the value of a bar of full height
 */
public record Chart(List<Bar> bars, long most, int width) {
  public static final int HEIGHT = 100;
  public static final int BAR_WIDTH = 7;

  private static final int PITCH = 10;

  /** Even a build that read nothing can be seen and pointed at. */
  private static final int LEAST_HEIGHT = 3;

  /** A bar, which stands on the chart's lower edge. */
  public record Bar(Build build, long value, int x, int height) {}

  static Chart of(List<Build> newestFirst, int places, ToLongFunction<Build> measure) {
    long most = newestFirst.stream().mapToLong(measure).max().orElse(0);
    List<Bar> bars = new ArrayList<>();
    for (Build build : Lists.reverse(newestFirst)) {
      long value = measure.applyAsLong(build);
      int height = (int) Math.max(LEAST_HEIGHT, value * HEIGHT / Math.max(1, most));
      bars.add(new Bar(build, value, bars.size() * PITCH, height));
    }
    return new Chart(bars, most, places * PITCH);
  }
}
