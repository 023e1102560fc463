package dev.culvert.proto.trust;

import com.google.protobuf.ByteString;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.regex.Pattern;

/** Keys and certificates as bytes and as PEM text. Every key is ECDSA on P-256. */
public final class Certificates {
  private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z ]+)-----([^-]+)-----END");

  private Certificates() {}

  public static KeyPair newKey() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java has no P-256", e);
    }
  }

  public static ByteString encode(X509Certificate certificate) {
    try {
      return ByteString.copyFrom(certificate.getEncoded());
    } catch (CertificateEncodingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  public static X509Certificate decode(ByteString der) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509").generateCertificate(der.newInput());
  }

  public static PublicKey decodeKey(ByteString der) throws GeneralSecurityException {
    return KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(der.toByteArray()));
  }

  /** The moment from which a certificate should be replaced: half its life before it ends. */
  public static Instant renewalTime(X509Certificate certificate) {
    Instant start = certificate.getNotBefore().toInstant().plus(Identity.BACKDATING);
    return start.plus(Duration.between(start, certificate.getNotAfter().toInstant()).dividedBy(2));
  }

  public static String toPem(KeyPair key) {
    return block("PRIVATE KEY", key.getPrivate().getEncoded())
        + block("PUBLIC KEY", key.getPublic().getEncoded());
  }

  public static String toPem(X509Certificate certificate) {
    return block("CERTIFICATE", encode(certificate).toByteArray());
  }

  public static KeyPair keyFromPem(String pem) throws GeneralSecurityException {
    PKCS8EncodedKeySpec secret = new PKCS8EncodedKeySpec(find(pem, "PRIVATE KEY", 0).toByteArray());
    return new KeyPair(
        decodeKey(find(pem, "PUBLIC KEY", 0)),
        KeyFactory.getInstance("EC").generatePrivate(secret));
  }

  public static X509Certificate certificateFromPem(String pem, int index)
      throws GeneralSecurityException {
    return decode(find(pem, "CERTIFICATE", index));
  }

  private static String block(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }

  private static ByteString find(String pem, String label, int index)
      throws GeneralSecurityException {
    try {
      return BLOCK
          .matcher(pem)
          .results()
          .filter(block -> block.group(1).equals(label))
          .skip(index)
          .map(block -> ByteString.copyFrom(Base64.getMimeDecoder().decode(block.group(2))))
          .findFirst()
          .orElseThrow(() -> new GeneralSecurityException("a " + label + " block is missing"));
    } catch (IllegalArgumentException e) {
      throw new GeneralSecurityException("a " + label + " block is damaged", e);
    }
  }
}
