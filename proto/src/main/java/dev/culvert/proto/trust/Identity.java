package dev.culvert.proto.trust;

import dev.culvert.proto.v1.IssuedCertificate;
import java.security.KeyPair;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;

/** A key, its certificate and the certificate of the authority that signed it. */
public record Identity(KeyPair key, X509Certificate certificate, X509Certificate authority) {
  /** Certificates start this long before they are issued, for boxes whose clocks are behind. */
  public static final Duration BACKDATING = Duration.ofDays(7);

  public static Identity of(KeyPair key, IssuedCertificate issued) {
    try {
      return new Identity(
          key,
          Certificates.decode(issued.getCertificate()),
          Certificates.decode(issued.getAuthority()));
    } catch (CertificateException e) {
      throw new IllegalArgumentException("The platform sent a damaged certificate", e);
    }
  }

  /** Whether the certificate is this key's, and from the authority with that fingerprint. */
  public boolean isFrom(Fingerprint trusted) {
    return Fingerprint.of(authority).equals(trusted)
        && Signatures.isSignedBy(certificate, authority)
        && certificate.getPublicKey().equals(key.getPublic());
  }

  public Peer peer() {
    try {
      return Peer.of(certificate);
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }

  public boolean isDueAt(Instant now) {
    return !now.isBefore(Certificates.renewalTime(certificate));
  }
}
