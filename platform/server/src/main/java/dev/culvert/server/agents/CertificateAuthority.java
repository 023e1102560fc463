package dev.culvert.server.agents;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Certificates;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.RelayLists;
import dev.culvert.proto.trust.RelayNames;
import dev.culvert.proto.trust.Signatures;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.RelayList;
import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.formats.Formats;
import dev.culvert.store.secrets.PrivateFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPublicKey;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Locale;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * The platform's own authority, which signs for its servers, relays and workers and its agents'
 * boxes.
 */
public final class CertificateAuthority {
  private static final Duration LIFE = Duration.ofDays(30);
  private static final Duration OWN_LIFE = Duration.ofDays(36_525);
  private static final X500Principal NAME = new X500Principal("CN=Culvert authority");

  private final KeyPair key;
  private final X509Certificate certificate;
  private final Clock clock;

  private CertificateAuthority(KeyPair key, X509Certificate certificate, Clock clock) {
    this.key = key;
    this.certificate = certificate;
    this.clock = clock;
  }

  /** Reads the key and certificate from the file, which is made on the first start. */
  public static CertificateAuthority open(Path file, Clock clock) {
    String pem = PrivateFiles.readOrCreate(file, () -> create(clock.instant()));
    String format = pem.lines().findFirst().orElse("").replace("format:", "");
    Formats.require("the certificate authority in " + file, format, 1);
    try {
      return new CertificateAuthority(
          Certificates.keyFromPem(pem), Certificates.certificateFromPem(pem, 0), clock);
    } catch (GeneralSecurityException e) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "cannot read the certificate authority in " + file + ": " + e.getMessage(),
          "Restore that file from a backup. Without it, every agent and publisher needs a new token or key.",
          e);
    }
  }

  private static String create(Instant now) {
    KeyPair key = Certificates.newKey();
    X509Certificate certificate =
        sign(
            draft(NAME, key.getPublic(), now, OWN_LIFE),
            key,
            builder ->
                builder
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
    return "format: 1\n" + Certificates.toPem(key) + Certificates.toPem(certificate);
  }

  /** What tokens and publish keys pin. */
  public Fingerprint fingerprint() {
    return Fingerprint.of(certificate);
  }

  public IssuedCertificate issue(Peer peer, PublicKey subject) {
    return issue(peer, subject, LIFE);
  }

  public IssuedCertificate issue(Peer peer, PublicKey subject, Duration life) {
    String kind = peer.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    return issue(peer, new X500Principal("CN=Culvert " + kind), subject, life);
  }

  /** What a relay shows to sites and workers. */
  IssuedCertificate issueRelay(String name, PublicKey subject) {
    return issue(new Peer.Relay(), RelayNames.subject(name), subject, LIFE);
  }

  SignedRelayList vouchFor(RelayList list) {
    return RelayLists.sign(list, key.getPrivate(), certificate);
  }

  private IssuedCertificate issue(Peer peer, X500Principal name, PublicKey subject, Duration life) {
    GeneralNames uri =
        new GeneralNames(new GeneralName(GeneralName.uniformResourceIdentifier, peer.uri()));
    X509Certificate issued =
        sign(
            draft(name, subject, clock.instant(), life),
            key,
            builder ->
                builder
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(Extension.subjectAlternativeName, false, uri));
    return IssuedCertificate.newBuilder()
        .setCertificate(Certificates.encode(issued))
        .setAuthority(Certificates.encode(certificate))
        .build();
  }

  /** Reads a key that another party sent, which must be of the same kind as the authority's. */
  public PublicKey acceptKey(ByteString encoded) {
    try {
      if (Certificates.decodeKey(encoded) instanceof ECPublicKey offered
          && offered
              .getParams()
              .getCurve()
              .equals(((ECPublicKey) key.getPublic()).getParams().getCurve())) {
        return offered;
      }
      throw new GeneralSecurityException("another curve");
    } catch (GeneralSecurityException e) {
      throw new WireException(
          "INVALID_ARGUMENT",
          "The key is not a P-256 public key.",
          "Enrol with `culvert-agent enroll`.",
          e);
    }
  }

  private interface Extender {
    void extend(X509v3CertificateBuilder builder) throws IOException;
  }

  private static X509v3CertificateBuilder draft(
      X500Principal name, PublicKey subject, Instant now, Duration life) {
    return new JcaX509v3CertificateBuilder(
        NAME,
        new BigInteger(127, new SecureRandom()),
        Date.from(now.minus(Identity.BACKDATING)),
        Date.from(now.plus(life)),
        name,
        subject);
  }

  private static X509Certificate sign(
      X509v3CertificateBuilder draft, KeyPair signer, Extender extensions) {
    try {
      extensions.extend(draft);
      return new JcaX509CertificateConverter()
          .getCertificate(
              draft.build(
                  new JcaContentSignerBuilder(Signatures.ALGORITHM).build(signer.getPrivate())));
    } catch (IOException | CertificateException | OperatorCreationException e) {
      throw new IllegalStateException("Cannot sign a certificate", e);
    }
  }
}
