package dev.culvert.server.health;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.culvert.server.mail.Address;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checks of one resource, and who is told when one of them changes. */
public record HealthDefinition(
    @JsonProperty("notify") @Nullable List<Address> recipients, List<HealthCheck> checks) {
  private static final int MOST = 50;

  public HealthDefinition {
    recipients = recipients == null ? List.of() : recipients.stream().distinct().toList();
    checks = checks.stream().distinct().toList();
    if (recipients.size() > MOST || checks.size() > MOST) {
      throw invalidDefinition(
          "notify and checks hold " + MOST + " entries each at most",
          "Give fewer. For more readers, use a mailing list.");
    }
  }

  List<Address> to() {
    return requireNonNullElse(recipients, List.of());
  }

  /**
   * How often the checks that go by the clock run: every minute, or oftener for a shorter limit.
   */
  Duration interval() {
    Stream<CheckDuration> limits =
        checks.stream()
            .flatMap(
                check ->
                    check instanceof HealthCheck.TimeSinceLastUpdated age
                        ? Stream.of(age.maxAge())
                        : check instanceof HealthCheck.Connected link
                            ? Stream.of(link.within())
                            : Stream.empty());
    return limits
        .map(CheckDuration::value)
        .reduce(Duration.ofMinutes(1), (a, b) -> a.compareTo(b) < 0 ? a : b);
  }
}
