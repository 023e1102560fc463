package dev.culvert.proto.trust;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** The TLS between roles. A certificate's role counts, and no host name does. */
public final class InternalTls {
  private InternalTls() {}

  /** What a worker signs with the sealing key, to be certified. */
  public static String workerClaim(Fingerprint authority, PublicKey key) {
    return "culvert worker " + authority.hex() + " " + Fingerprint.of(key).hex();
  }

  /**
   * For dialling a peer of a wanted kind.
   *
   * @param own asked at each handshake, and must not block; null to dial without a certificate
   */
  public static SslContext client(
      Fingerprint authority, Predicate<Peer> wanted, @Nullable Supplier<Identity> own) {
    ChainCheck check =
        new ChainCheck() {
          @Override
          void check(X509Certificate[] chain) throws CertificateException {
            if (chain.length != 2
                || !Fingerprint.of(chain[1]).equals(authority)
                || !Signatures.isSignedBy(chain[0], chain[1])) {
              throw new CertificateException("its certificate is not from this platform");
            }
            Peer peer = Peer.of(chain[0]);
            if (!wanted.test(peer)) {
              throw new CertificateException("it has another role: " + peer.uri());
            }
            chain[0].checkValidity();
          }
        };
    SslContextBuilder builder = SslContextBuilder.forClient().trustManager(check);
    if (own != null) {
      builder.keyManager(new CurrentKey(own));
    }
    return Tls.build(builder.protocols("TLSv1.3"), Tls.GRPC);
  }

  /** For the internal port. A client may show no certificate, which few services accept. */
  public static SslContext server(Supplier<Identity> own) {
    ChainCheck check =
        new ChainCheck() {
          @Override
          void check(X509Certificate[] chain) throws CertificateException {
            if (!Signatures.isSignedBy(chain[0], own.get().authority())) {
              throw new CertificateException("its certificate is not from this platform");
            }
            chain[0].checkValidity();
          }
        };
    return Tls.build(
        SslContextBuilder.forServer(new CurrentKey(own))
            .trustManager(check)
            .clientAuth(ClientAuth.OPTIONAL)
            .protocols("TLSv1.3"),
        Tls.GRPC);
  }

  /** Shows whichever certificate the process has now, so that a renewal needs no new context. */
  private static final class CurrentKey extends X509ExtendedKeyManager {
    private static final String ALIAS = "own";

    private final Supplier<Identity> own;

    CurrentKey(Supplier<Identity> own) {
      this.own = own;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      Identity identity = own.get();
      return new X509Certificate[] {identity.certificate(), identity.authority()};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return own.get().key().getPrivate();
    }

    @Override
    public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
      return ALIAS;
    }

    @Override
    public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
      return ALIAS;
    }

    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return ALIAS;
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return ALIAS;
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return new String[] {ALIAS};
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return new String[] {ALIAS};
    }
  }
}
