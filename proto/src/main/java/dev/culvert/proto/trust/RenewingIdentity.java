package dev.culvert.proto.trust;

import dev.culvert.proto.v1.IssuedCertificate;
import java.security.KeyPair;
import java.security.PublicKey;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The identity of a relay or a worker: a key kept in memory only, replaced at half its life. */
public final class RenewingIdentity {
  private static final Logger LOG = LoggerFactory.getLogger(RenewingIdentity.class);
  private static final Duration RETRY = Duration.ofSeconds(30);

  private final Function<PublicKey, IssuedCertificate> authority;
  private final Clock clock;
  private Identity identity;
  private Instant nextTry = Instant.MIN;

  public RenewingIdentity(Function<PublicKey, IssuedCertificate> authority, Clock clock) {
    this.authority = authority;
    this.clock = clock;
    this.identity = issue(authority);
  }

  /** May block while it renews. If that fails, the present certificate serves on. */
  public synchronized Identity current() {
    Instant now = clock.instant();
    if (identity.isDueAt(now) && now.isAfter(nextTry)) {
      try {
        identity = issue(authority);
      } catch (RuntimeException e) {
        nextTry = now.plus(RETRY);
        LOG.warn("Cannot renew the certificate of {}: {}", identity.peer().uri(), e.toString());
      }
    }
    return identity;
  }

  private static Identity issue(Function<PublicKey, IssuedCertificate> authority) {
    KeyPair key = Certificates.newKey();
    return Identity.of(key, authority.apply(key.getPublic()));
  }
}
