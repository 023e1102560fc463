package dev.culvert.proto.trust;

import com.google.protobuf.ByteString;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;

/** Makes and checks ECDSA signatures. */
public final class Signatures {
  public static final String ALGORITHM = "SHA256withECDSA";

  private Signatures() {}

  static boolean isSignedBy(X509Certificate certificate, X509Certificate authority) {
    try {
      // The factory shares equal certificates, and each remembers a check that it has passed.
      Certificates.decode(Certificates.encode(certificate)).verify(authority.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  static ByteString sign(ByteString message, PrivateKey key) {
    try {
      Signature signature = Signature.getInstance(ALGORITHM);
      signature.initSign(key);
      signature.update(message.asReadOnlyByteBuffer());
      return ByteString.copyFrom(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot sign with this key", e);
    }
  }

  static boolean verify(ByteString message, ByteString signed, PublicKey key)
      throws GeneralSecurityException {
    Signature signature = Signature.getInstance(ALGORITHM);
    signature.initVerify(key);
    signature.update(message.asReadOnlyByteBuffer());
    return signature.verify(signed.toByteArray());
  }
}
