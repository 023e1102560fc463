package dev.culvert.chaos;

import java.time.Duration;
import java.util.Locale;

/**
 * One entry of the schedule.
 *
 * @param after the pause between the fault before and this one
 * @param lasts until it is healed, or until what was ended is started again
 */
record Fault(Action action, Part part, int instance, Duration after, Duration lasts) {
  Fault lasting(Duration other) {
    return new Fault(action, part, instance, after, other);
  }

  @Override
  public String toString() {
    return String.format(
            Locale.ROOT,
            "%s %s%s%s",
            action,
            part.name().replace('_', ' '),
            part.instances > 1 ? " " + (instance + 1) : "",
            action == Action.STRAND ? "" : " for " + lasts.toMillis() / 100 / 10.0 + " s")
        .toLowerCase(Locale.ROOT);
  }
}
