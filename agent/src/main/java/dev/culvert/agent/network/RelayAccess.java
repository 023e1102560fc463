package dev.culvert.agent.network;

import com.google.common.base.Throwables;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The way from this site to a relay: its address, the authority to trust and perhaps a proxy. */
public record RelayAccess(
    HostPort address, Fingerprint authority, Optional<WebProxy> proxy, Clock clock) {
  public static RelayAccess of(Invitation invitation, Optional<WebProxy> proxy) {
    return new RelayAccess(invitation.relay(), invitation.authority(), proxy, Clock.systemUTC());
  }

  /** A channel without a client certificate. Open one for each attempt, so DNS is asked again. */
  public ManagedChannel openChannel() {
    return openChannel(null);
  }

  public ManagedChannel openChannel(@Nullable Identity identity) {
    return RelayChannels.to(address, Tls.client(Tls.GRPC, authority, identity, clock))
        .proxyDetector(ignored -> proxy.isPresent() ? proxy.get().forGrpc(address) : null)
        .build();
  }

  /** A failed call as the user should see it: what the platform said, or why it is out of reach. */
  public WireException explain(Throwable failure) {
    return WireException.from(failure)
        .orElseGet(
            () ->
                WireException.retryable(
                    "UNAVAILABLE",
                    "Cannot reach the relay at "
                        + address
                        + ": "
                        + Throwables.getRootCause(failure).getMessage(),
                    "Check that the platform is running and that the firewall lets this machine reach it."));
  }
}
