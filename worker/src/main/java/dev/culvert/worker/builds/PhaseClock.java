package dev.culvert.worker.builds;

import dev.culvert.store.builds.Progress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds up the time that a build spends in each phase, over all its attempts. */
final class PhaseClock {
  private final Map<String, Long> nanos = new LinkedHashMap<>();
  private @Nullable String present;
  private long since;

  synchronized void enter(String name) {
    charge();
    Long earlier = nanos.remove(name);
    nanos.put(name, earlier == null ? 0 : earlier);
    present = name;
  }

  synchronized List<Progress.Phase> phases() {
    charge();
    return nanos.entrySet().stream()
        .map(
            each -> new Progress.Phase(each.getKey(), Duration.ofNanos(each.getValue()).toMillis()))
        .toList();
  }

  private void charge() {
    long now = System.nanoTime();
    if (present != null) {
      nanos.merge(present, now - since, Long::sum);
    }
    since = now;
  }
}
