package dev.culvert.proto.trust;

import com.google.common.hash.Hashing;
import java.security.PublicKey;
import java.security.cert.X509Certificate;

/** The SHA-256 of a certificate or a public key, in lower-case hex. */
public record Fingerprint(String hex) {
  public static Fingerprint of(X509Certificate certificate) {
    return new Fingerprint(
        Hashing.sha256().hashBytes(Certificates.encode(certificate).toByteArray()).toString());
  }

  public static Fingerprint of(PublicKey key) {
    return new Fingerprint(Hashing.sha256().hashBytes(key.getEncoded()).toString());
  }
}
