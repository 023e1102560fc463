package dev.culvert.worker.sources.sqlserver;

import dev.culvert.worker.sources.sockets.SourceLink;
import java.net.SocketException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Hands the server's certificate to the link's trust, which knows the source's real name. The
 * driver makes one from its class name, and only when the whole session is to be encrypted.
 */
public final class LinkTrustManager implements X509TrustManager {
  private final @Nullable String linkKey;

  /** The server insists on TLS, which the connection has turned off. */
  static final class TlsRequired extends CertificateException {
    private static final long serialVersionUID = 1L;
  }

  /** For {@code tls: off}, where the driver would otherwise follow the server into TLS unasked. */
  public LinkTrustManager() {
    this.linkKey = null;
  }

  public LinkTrustManager(String linkKey) {
    this.linkKey = linkKey;
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    if (linkKey == null) {
      throw new TlsRequired();
    }
    try {
      SourceLink.find(linkKey).trust().checkServerTrusted(chain, authType);
    } catch (SocketException e) {
      throw new CertificateException(e);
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
}
