package dev.culvert.worker.sources.sockets;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.store.errors.CulvertException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Judges a source's certificate by the connection's {@code tls} setting and the URL's host, the
 * same for every driver, and remembers why it refused one.
 */
public final class SourceTrust implements X509TrustManager {
  private final TlsChoice tls;
  private final String host;
  private final @Nullable String caCertificate;
  private volatile @Nullable X509Certificate offered;
  private volatile @Nullable Refusal refusal;

  public record Refusal(String reason, String hint) {}

  public SourceTrust(TlsChoice tls, String host, @Nullable String caCertificate) {
    this.tls = tls;
    this.host = host;
    this.caCertificate = caCertificate;
  }

  /** Reads one or more certificates, or fails with INVALID_DEFINITION. */
  public static List<Certificate> readPem(String pem) {
    String hint = "Give the CA's PEM text, from -----BEGIN CERTIFICATE----- to its END line.";
    try {
      String trimmed = pem.replace("\uFEFF", "").replaceAll("(?m)^[ \\t]+", "");
      List<Certificate> certificates =
          List.copyOf(
              CertificateFactory.getInstance("X.509")
                  .generateCertificates(new ByteArrayInputStream(trimmed.getBytes(UTF_8))));
      if (certificates.isEmpty()) {
        throw CulvertException.invalidDefinition("caCertificate holds no certificate", hint);
      }
      return certificates;
    } catch (CertificateException e) {
      throw CulvertException.invalidDefinition(
          "caCertificate is not a certificate: " + e.getMessage(), hint);
    }
  }

  /** Layers TLS over a connected socket. The handshake is yet to be made. */
  public SSLSocket secure(Socket socket, int port) throws IOException {
    SSLContext context;
    try {
      context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {this}, null);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    SSLSocket secured =
        (SSLSocket) context.getSocketFactory().createSocket(socket, host, port, true);
    if (!InetAddresses.isInetAddress(host) && host.matches("[A-Za-z0-9]+([.-]+[A-Za-z0-9]+)*")) {
      SSLParameters parameters = secured.getSSLParameters();
      parameters.setServerNames(List.of(new SNIHostName(host)));
      secured.setSSLParameters(parameters);
    }
    return secured;
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    offered = chain[0];
    if (tls == TlsChoice.UNVERIFIED || tls == TlsChoice.LEGACY) {
      return;
    }
    Refusal found = judge(chain, authType);
    if (found != null) {
      refusal = found;
      throw new CertificateException(found.reason());
    }
  }

  private @Nullable Refusal judge(X509Certificate[] chain, String authType)
      throws CertificateException {
    X509Certificate leaf = chain[0];
    String unchecked = "set tls to unverified, which encrypts without checking who answers.";
    try {
      leaf.checkValidity();
    } catch (CertificateException e) {
      return new Refusal(
          "its certificate is valid only from %s to %s"
              .formatted(leaf.getNotBefore().toInstant(), leaf.getNotAfter().toInstant()),
          "Renew the server's certificate, or " + unchecked);
    }
    try {
      authorities().checkServerTrusted(chain, authType);
    } catch (CertificateException e) {
      if (leaf.getSubjectX500Principal().equals(leaf.getIssuerX500Principal())) {
        return new Refusal(
            "it offered a self-signed certificate for " + leaf.getSubjectX500Principal(),
            "Put that certificate's PEM text in caCertificate, or " + unchecked);
      }
      return new Refusal(
          "it offered a certificate issued by %s, which %s"
              .formatted(
                  leaf.getIssuerX500Principal(),
                  caCertificate == null
                      ? "is not a public CA"
                      : "caCertificate does not vouch for"),
          "Put that CA's PEM text in caCertificate, or " + unchecked);
    }
    CertificateNames names = CertificateNames.of(leaf);
    if (!names.cover(host)) {
      return new Refusal(
          "it offered a certificate for " + names + ", not for " + host,
          "Use a name from the certificate in the url and the egress policy, or " + unchecked);
    }
    return null;
  }

  private X509TrustManager authorities() {
    try {
      KeyStore store = null;
      if (caCertificate != null) {
        store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate certificate : readPem(caCertificate)) {
          store.setCertificateEntry("ca" + store.size(), certificate);
        }
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(store);
      return (X509TrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("A worker is never the server");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  public @Nullable X509Certificate offered() {
    return offered;
  }

  public @Nullable Refusal refusal() {
    return refusal;
  }
}
