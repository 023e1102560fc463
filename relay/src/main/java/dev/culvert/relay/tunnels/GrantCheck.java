package dev.culvert.relay.tunnels;

import dev.culvert.proto.trust.Grants;
import dev.culvert.proto.v1.SignedGrant;
import dev.culvert.proto.wire.WireException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Honours a grant only if a worker signed it for this relay, it is fresh, and it has not been used.
 */
public final class GrantCheck {
  private static final Duration LONGEST_LIFE = Duration.ofMinutes(5);

  private final X509Certificate authority;
  private final String relay;
  private final Clock clock;
  private final Map<String, Instant> used = new LinkedHashMap<>();

  public GrantCheck(X509Certificate authority, String relay, Clock clock) {
    this.relay = relay;
    this.authority = authority;
    this.clock = clock;
  }

  Grants.Verified redeem(SignedGrant signed) {
    Grants.Verified verified = Grants.verify(signed, authority);
    if (!verified.grant().getRelay().equals(relay)) {
      // As when a relay has taken over the address of another that is still listed.
      throw WireException.retryable(
          "OTHER_RELAY", "the grant is for another relay than " + relay, "");
    }
    Instant now = clock.instant();
    Instant expiry = Instant.ofEpochMilli(verified.grant().getExpiresEpochMillis());
    if (now.isAfter(expiry) || now.isAfter(verified.signerExpiry())) {
      throw Grants.refusal("has expired");
    }
    if (expiry.isAfter(now.plus(LONGEST_LIFE))) {
      throw Grants.refusal("would last more than " + LONGEST_LIFE.toMinutes() + " minutes");
    }
    if (!firstUse(verified.grant().getNonce(), expiry, now)) {
      throw Grants.refusal("has been used");
    }
    return verified;
  }

  private synchronized boolean firstUse(String nonce, Instant expiry, Instant now) {
    Iterator<Instant> oldestFirst = used.values().iterator();
    while (oldestFirst.hasNext() && oldestFirst.next().isBefore(now)) {
      oldestFirst.remove();
    }
    return used.putIfAbsent(nonce, expiry) == null;
  }
}
