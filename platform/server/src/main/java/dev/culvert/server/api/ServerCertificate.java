package dev.culvert.server.api;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** The PEM files with which the API is served over HTTPS. */
public record ServerCertificate(Path chain, Path key) {
  SslContextFactory.Server load() {
    try (InputStream in = Files.newInputStream(chain)) {
      Certificate[] certificates =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(Certificate[]::new);
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("server", privateKey(), new char[0], certificates);
      SslContextFactory.Server factory = new SslContextFactory.Server();
      factory.setKeyStore(store);
      factory.setKeyStorePassword("");
      return factory;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "cannot use " + chain + " and " + key + " for TLS: " + e,
          "Give a PEM certificate chain, and its PEM private key without a passphrase.",
          e);
    }
  }

  private PrivateKey privateKey() throws IOException {
    try (PEMParser parser = new PEMParser(Files.newBufferedReader(key))) {
      for (Object each = parser.readObject(); each != null; each = parser.readObject()) {
        Object found = each instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : each;
        if (found instanceof PrivateKeyInfo info) {
          return new JcaPEMKeyConverter().getPrivateKey(info);
        }
      }
    }
    throw new IOException("it holds no private key");
  }
}
