package dev.culvert.proto.trust;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The TLS of the relay's port: version 1.3 on BoringSSL, with ALPN to choose the protocol. */
public final class Tls {
  public static final String GRPC = "h2";
  public static final String TUNNEL = "culvert-tunnel/1";
  public static final String DOWNLOAD = "http/1.1";

  private Tls() {}

  /** For dialling the relay. Without an identity, only enrolling and publishing are open. */
  public static SslContext client(
      String protocol, Fingerprint authority, @Nullable Identity identity, Clock clock) {
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .trustManager(new RelayCheck(authority, clock))
            .protocols("TLSv1.3");
    if (identity != null) {
      builder.keyManager(identity.key().getPrivate(), identity.certificate());
    }
    return build(builder, protocol);
  }

  /**
   * For the relay. A client's certificate must come from the authority, but may have expired: that
   * is how a box that was switched off proves its key. The services look at the dates.
   */
  public static SslContext relay(Identity identity) {
    ChainCheck fromAuthority =
        new ChainCheck() {
          @Override
          void check(X509Certificate[] chain) throws CertificateException {
            if (!Signatures.isSignedBy(chain[0], identity.authority())) {
              throw new CertificateException("The certificate is from another authority");
            }
          }
        };
    SslContextBuilder builder =
        SslContextBuilder.forServer(
                identity.key().getPrivate(), identity.certificate(), identity.authority())
            .trustManager(fromAuthority)
            .clientAuth(ClientAuth.OPTIONAL)
            // An old curl may fetch the package, which its checksum protects, over TLS 1.2.
            .protocols("TLSv1.3", "TLSv1.2");
    // curl offers both h2 and http/1.1, and must get the latter.
    return build(builder, TUNNEL, DOWNLOAD, GRPC);
  }

  static SslContext build(SslContextBuilder builder, String... protocols) {
    try {
      return builder
          .sslProvider(SslProvider.OPENSSL)
          // Netty passes the key through a store in memory; PKCS12 would stretch a password for it.
          .keyStoreType("JKS")
          .applicationProtocolConfig(
              new ApplicationProtocolConfig(
                  ApplicationProtocolConfig.Protocol.ALPN,
                  ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                  ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                  protocols))
          .build();
    } catch (SSLException e) {
      throw new IllegalStateException("Cannot set up TLS", e);
    }
  }
}
