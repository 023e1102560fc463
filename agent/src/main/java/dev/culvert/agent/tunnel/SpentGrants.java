package dev.culvert.agent.tunnel;

import static java.util.Objects.requireNonNull;

import dev.culvert.proto.trust.Grants;
import dev.culvert.proto.v1.Grant;
import java.time.Duration;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Lets a box honour each grant once, even if a relay sends it again. The box's clock cannot be
 * trusted, so a grant is too old when it ended well before a time that the platform has signed.
 */
final class SpentGrants {
  /** More than a grant's life and the disagreement of the platform's own clocks. */
  private static final long MARGIN_MILLIS = Duration.ofMinutes(15).toMillis();

  private static final int MOST_REMEMBERED = 10_000;

  private final NavigableSet<Spent> spent =
      new TreeSet<>(Comparator.comparingLong(Spent::expiry).thenComparing(Spent::nonce));
  private long tooOld;

  private record Spent(long expiry, String nonce) {}

  /** The platform's time has reached this. */
  synchronized void advance(long epochMillis) {
    tooOld = Math.max(tooOld, epochMillis - MARGIN_MILLIS);
  }

  synchronized void spend(Grant grant) {
    long expiry = grant.getExpiresEpochMillis();
    if (expiry <= tooOld) {
      throw Grants.refusal("has expired");
    }
    if (!spent.add(new Spent(expiry, grant.getNonce()))) {
      throw Grants.refusal("has been used");
    }
    advance(expiry);
    while (spent.size() > MOST_REMEMBERED
        || (!spent.isEmpty() && spent.first().expiry() <= tooOld)) {
      tooOld = Math.max(tooOld, requireNonNull(spent.pollFirst()).expiry());
    }
  }
}
