package dev.culvert.relay.registry;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.RelayNames;
import dev.culvert.proto.trust.RenewingIdentity;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.v1.RelayKey;
import io.netty.handler.ssl.SslContext;
import java.security.cert.X509Certificate;
import java.time.Clock;

/** The relay's own certificate. New connections get the newest; open ones are not disturbed. */
public final class RelayCertificate {
  private final RenewingIdentity identity;
  private Identity inUse;
  private volatile SslContext tls;

  public RelayCertificate(io.grpc.Channel server, Clock clock) {
    identity =
        new RenewingIdentity(
            key ->
                RegistryCalls.registry(server)
                    .certifyRelay(
                        RelayKey.newBuilder()
                            .setPublicKey(ByteString.copyFrom(key.getEncoded()))
                            .build()),
            clock);
    inUse = identity.current();
    tls = Tls.relay(inUse);
  }

  public SslContext tls() {
    return tls;
  }

  public synchronized X509Certificate authority() {
    return inUse.authority();
  }

  /** What the platform calls this relay. */
  public synchronized String name() {
    return RelayNames.of(inUse.certificate());
  }

  public synchronized void renewIfDue() {
    Identity current = identity.current();
    if (!current.equals(inUse)) {
      inUse = current;
      tls = Tls.relay(current);
    }
  }
}
