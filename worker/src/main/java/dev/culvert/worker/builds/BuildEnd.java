package dev.culvert.worker.builds;

import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.errors.ErrorCode;
import java.time.Duration;

/** How one worker's hold on a build ended. */
public sealed interface BuildEnd {
  record Succeeded(BuildResult result, Duration took) implements BuildEnd {}

  /** A cancelled build has the code {@code CANCELLED}. */
  record Failed(ErrorCode code, Duration took) implements BuildEnd {}

  /** The worker recorded no end: it is stopping, or lost its lease or the database. */
  record LetGo() implements BuildEnd {}
}
