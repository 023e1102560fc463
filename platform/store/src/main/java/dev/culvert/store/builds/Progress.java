package dev.culvert.store.builds;

import java.util.List;

/**
 * How far a build has come, or came.
 *
 * @param phases those that it has entered, in order; the last is the present one
 */
public record Progress(long rows, long bytes, List<Phase> phases) {
  public static final Progress NONE = new Progress(0, 0, List.of());

  /** A named stretch of a build, such as connect, read, compare or commit. */
  public record Phase(String name, long millis) {}
}
