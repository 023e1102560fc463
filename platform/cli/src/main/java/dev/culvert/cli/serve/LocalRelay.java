package dev.culvert.cli.serve;

import com.google.common.base.Throwables;
import com.google.common.net.InetAddresses;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.RenewingIdentity;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.relay.Relay;
import dev.culvert.relay.RelaySettings;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.agents.Registry;
import dev.culvert.server.agents.Relays;
import dev.culvert.server.agents.SitePackage;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.tunnel.RelayTunnels;
import dev.culvert.worker.tunnel.Tunnels;
import io.grpc.BindableService;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;

/** The relay within {@code serve}, the server's side of it, and the worker's way through it. */
public final class LocalRelay implements AutoCloseable {
  private final Server server;
  private final ManagedChannel toServer;
  private final Relay relay;
  private final RelayTunnels tunnels;
  private final Agents agents;

  /**
   * Listens from now on.
   *
   * @param forSites the server's services that the relay passes calls on to, such as publishing
   */
  public LocalRelay(
      RelaySettings settings,
      Database database,
      CertificateAuthority authority,
      SitePackage sitePackage,
      List<BindableService> forSites,
      Clock clock) {
    String name = InProcessServerBuilder.generateName();
    InProcessServerBuilder services =
        InProcessServerBuilder.forName(name)
            .addService(new Registry(database, authority, sitePackage, clock));
    forSites.forEach(services::addService);
    server = services.build();
    toServer = InProcessChannelBuilder.forName(name).build();
    database.useTransaction(
        handle ->
            Relays.admit(handle, Relays.LOCAL, settings.address(), nearSide(settings.listen())));
    try {
      server.start();
      relay = new Relay(settings, toServer, clock);
    } catch (IOException e) {
      toServer.shutdownNow();
      server.shutdownNow();
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "the relay cannot listen on "
              + settings.listen().getHostString()
              + ":"
              + settings.listen().getPort()
              + ": "
              + Throwables.getRootCause(e).getMessage(),
          "Stop what holds that port, or give another with --relay-listen.",
          e);
    }
    RenewingIdentity worker =
        new RenewingIdentity(key -> authority.issue(new Peer.Worker(), key), clock);
    tunnels = new RelayTunnels(database, worker, settings.liveness(), clock);
    agents = new Agents(database, authority.fingerprint(), sitePackage, clock);
  }

  /** The worker goes straight to the port: the sites' address may lead through a firewall. */
  private static HostPort nearSide(InetSocketAddress listen) {
    InetAddress address =
        listen.getAddress().isAnyLocalAddress()
            ? InetAddress.getLoopbackAddress()
            : listen.getAddress();
    return new HostPort(InetAddresses.toAddrString(address), listen.getPort());
  }

  public Tunnels tunnels() {
    return tunnels;
  }

  public Agents agents() {
    return agents;
  }

  public int openTunnels() {
    return relay.openTunnels();
  }

  @Override
  public void close() {
    tunnels.close();
    relay.close();
    toServer.shutdownNow();
    server.shutdownNow();
  }
}
