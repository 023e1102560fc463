package dev.culvert.proto.trust;

import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;

/** A key, its certificate and the certificate of the authority that signed it. */
public record Identity(KeyPair key, X509Certificate certificate, X509Certificate authority) {
  /** Certificates start this long before they are issued, for boxes whose clocks are behind. */
  public static final Duration BACKDATING = Duration.ofDays(7);

  public boolean isDueAt(Instant now) {
    return !now.isBefore(Certificates.renewalTime(certificate));
  }
}
