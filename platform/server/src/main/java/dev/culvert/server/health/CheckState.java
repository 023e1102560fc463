package dev.culvert.server.health;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a check stands, and the rule for when that is mailed.
 *
 * @param since when it took this status
 * @param told the status that its recipients believe it has
 * @param mailedAt when each status was last mailed
 */
record CheckState(
    HealthCheck check,
    CheckStatus status,
    String detail,
    Instant since,
    CheckStatus told,
    Map<CheckStatus, Instant> mailedAt) {
  private static final Duration QUIET = Duration.ofHours(6);

  /**
   * The states of newly put checks. Each goes on from the same earlier check, or else from another
   * of its type, so that changing a limit neither repeats a mail nor loses a recovery.
   */
  static List<CheckState> carriedOver(
      List<CheckState> before, List<HealthCheck> checks, Instant now) {
    List<CheckState> spare =
        new ArrayList<>(before.stream().filter(old -> !checks.contains(old.check)).toList());
    List<CheckState> states = new ArrayList<>();
    for (HealthCheck check : checks) {
      Optional<CheckState> earlier =
          before.stream()
              .filter(old -> old.check.equals(check))
              .findFirst()
              .or(
                  () ->
                      spare.stream()
                          .filter(old -> old.check.label().equals(check.label()))
                          .findFirst());
      earlier.ifPresent(spare::remove);
      states.add(
          earlier
              .map(
                  old ->
                      new CheckState(
                          check, old.status, old.detail, old.since, old.told, old.mailedAt))
              .orElse(
                  new CheckState(
                      check,
                      CheckStatus.PASSED,
                      "the dataset has no transaction yet",
                      now,
                      CheckStatus.PASSED,
                      Map.of())));
    }
    return states;
  }

  CheckState after(CheckResult result, Instant now) {
    return new CheckState(
        check,
        result.status(),
        result.detail(),
        result.status() == status ? since : now,
        told,
        mailedAt);
  }

  /** A status that was mailed lately is put off, and goes out if it still holds after the pause. */
  boolean needsMail(Instant now) {
    Instant last = mailedAt.get(status);
    return status != told && (last == null || !now.isBefore(last.plus(QUIET)));
  }

  CheckState mailed(Instant now) {
    Map<CheckStatus, Instant> times = new EnumMap<>(CheckStatus.class);
    times.putAll(mailedAt);
    times.put(status, now);
    return new CheckState(check, status, detail, since, status, times);
  }
}
