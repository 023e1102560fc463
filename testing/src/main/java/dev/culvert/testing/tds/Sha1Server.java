package dev.culvert.testing.tds;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CipherSuite;
import org.bouncycastle.tls.DefaultTlsServer;
import org.bouncycastle.tls.HashAlgorithm;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.SignatureAlgorithm;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.TlsCredentialedDecryptor;
import org.bouncycastle.tls.TlsCredentialedSigner;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.crypto.TlsCertificate;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedDecryptor;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedSigner;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;

/** The TLS 1.2 of an old SQL Server: a 1024-bit key, and SHA-1 in certificate and handshake. */
final class Sha1Server extends DefaultTlsServer {
  private static final SignatureAndHashAlgorithm SHA_1 =
      SignatureAndHashAlgorithm.getInstance(HashAlgorithm.sha1, SignatureAlgorithm.rsa);

  private final boolean ephemeralKeys;
  private final BcTlsCrypto crypto;
  private final Certificate chain;
  private final AsymmetricKeyParameter key;

  Sha1Server(BcTlsCrypto crypto, boolean ephemeralKeys) throws IOException {
    super(crypto);
    this.crypto = crypto;
    this.ephemeralKeys = ephemeralKeys;
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(1024);
      KeyPair keys = generator.generateKeyPair();
      X500Principal name = new X500Principal("CN=SSL_Self_Signed_Fallback");
      Instant now = Instant.now();
      byte[] certificate =
          new JcaX509v3CertificateBuilder(
                  name,
                  BigInteger.ONE,
                  Date.from(now),
                  Date.from(now.plus(Duration.ofDays(1))),
                  name,
                  keys.getPublic())
              .build(new JcaContentSignerBuilder("SHA1withRSA").build(keys.getPrivate()))
              .getEncoded();
      chain = new Certificate(new TlsCertificate[] {crypto.createCertificate(certificate)});
      key = PrivateKeyFactory.createKey(keys.getPrivate().getEncoded());
    } catch (GeneralSecurityException | OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  protected ProtocolVersion[] getSupportedVersions() {
    return ProtocolVersion.TLSv12.only();
  }

  @Override
  protected int[] getSupportedCipherSuites() {
    return new int[] {
      ephemeralKeys
          ? CipherSuite.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA384
          : CipherSuite.TLS_RSA_WITH_AES_128_CBC_SHA
    };
  }

  @Override
  protected TlsCredentialedSigner getRSASignerCredentials() throws IOException {
    if (!context.getSecurityParametersHandshake().getClientSigAlgs().contains(SHA_1)) {
      throw new TlsFatalAlert(AlertDescription.handshake_failure);
    }
    return new BcDefaultTlsCredentialedSigner(
        new TlsCryptoParameters(context), crypto, key, chain, SHA_1);
  }

  @Override
  protected TlsCredentialedDecryptor getRSAEncryptionCredentials() {
    return new BcDefaultTlsCredentialedDecryptor(crypto, chain, key);
  }
}
