package dev.culvert.cli.serve;

import static java.util.Objects.requireNonNull;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.relay.RelaySettings;
import dev.culvert.server.agents.AgentRoutes;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.agents.SitePackage;
import dev.culvert.store.limits.Limit;
import dev.culvert.worker.tunnel.Tunnels;
import io.grpc.BindableService;
import io.micrometer.core.instrument.Gauge;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wires the certificate authority, the relay and the worker's tunnels. */
final class RelayRole {
  private final Assembly assembly;
  private final Clock clock = Clock.systemUTC();
  private final CertificateAuthority authority;
  private final List<BindableService> forSites = new ArrayList<>();
  private @Nullable LocalRelay relay;

  RelayRole(Assembly assembly) {
    this.assembly = assembly;
    authority = CertificateAuthority.open(assembly.data().keys().resolve("authority.pem"), clock);
  }

  /** What sites dial. */
  HostPort address() {
    return assembly.settings().relayAddress();
  }

  Fingerprint authority() {
    return authority.fingerprint();
  }

  /** Adds a service of the server that the relay passes calls on to. Call it before the start. */
  void serveSites(BindableService service) {
    forSites.add(service);
  }

  void start() {
    HostPort listen = assembly.settings().relayListen();
    int tunnelsPerAgent =
        (int) Math.min(Integer.MAX_VALUE, assembly.limits().get(Limit.AGENT_TUNNELS));
    RelaySettings settings =
        new RelaySettings(
            new InetSocketAddress(listen.host(), listen.port()), address(), tunnelsPerAgent);
    SitePackage sitePackage = SitePackage.in(assembly.settings().installation().resolve("share"));
    LocalRelay started =
        assembly.own(
            new LocalRelay(settings, assembly.database(), authority, sitePackage, forSites, clock));
    new AgentRoutes(started.agents()).addTo(assembly.api());
    Gauge.builder("culvert.relay.tunnels", started::openTunnels)
        .description("Tunnels that are open")
        .register(assembly.metrics());
    relay = started;
  }

  /** For direct routes and those through agents. Call it after the start. */
  Tunnels tunnels() {
    return requireNonNull(relay, "The relay has not been started").tunnels();
  }

  /** Call it after the start. */
  Agents agents() {
    return requireNonNull(relay, "The relay has not been started").agents();
  }
}
