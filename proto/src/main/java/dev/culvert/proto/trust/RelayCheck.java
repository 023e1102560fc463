package dev.culvert.proto.trust;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Accepts a relay's certificate from the pinned authority and nothing else. The host name plays no
 * part: the authority signs relays of this platform only, whatever address they are reached at.
 */
final class RelayCheck extends ChainCheck {
  private final Fingerprint authority;
  private final Clock clock;

  RelayCheck(Fingerprint authority, Clock clock) {
    this.authority = authority;
    this.clock = clock;
  }

  @Override
  void check(X509Certificate[] chain) throws CertificateException {
    X509Certificate leaf = chain[0];
    if (chain.length != 2
        || !Fingerprint.of(chain[1]).equals(authority)
        || !Signatures.isSignedBy(leaf, chain[1])
        || !(Peer.of(leaf) instanceof Peer.Relay)) {
      throw new UntrustedRelayException(
          false,
          "its certificate was issued by '"
              + leaf.getIssuerX500Principal().getName()
              + "', and is not a relay's from the authority that the token names");
    }
    Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
    Instant from = leaf.getNotBefore().toInstant();
    Instant until = leaf.getNotAfter().toInstant();
    if (now.isBefore(from) || now.isAfter(until)) {
      throw new UntrustedRelayException(
          true,
          "this machine's clock says "
              + now
              + ", and the relay's certificate is valid from "
              + from
              + " to "
              + until);
    }
  }
}
