package dev.culvert.serve;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.agents.AgentRoutes;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.agents.CallingRelay;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.agents.Registry;
import dev.culvert.server.agents.Relays;
import dev.culvert.server.agents.SitePackage;
import dev.culvert.server.console.Menu;
import dev.culvert.server.console.agents.AgentOverview;
import dev.culvert.server.console.agents.AgentPages;
import dev.culvert.server.nodes.InternalAccess;
import dev.culvert.server.nodes.NodeAdmission;
import dev.culvert.server.nodes.NodeRoutes;
import dev.culvert.server.nodes.RelayHeartbeats;
import dev.culvert.store.database.Database;
import dev.culvert.store.keys.PinnedKey;
import dev.culvert.store.resources.ResourceKind;
import io.grpc.BindableService;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wires the server's side of sites: agents, and the services that relays call. */
final class AgentsWiring {
  private final NodeContext context;
  private final CertificateAuthority authority;
  private final ServerInterceptor relaysOnly;
  private final List<BindableService> forRelays = new ArrayList<>();

  AgentsWiring(NodeContext context, CertificateAuthority authority, PinnedKey sealingKey) {
    this.context = context;
    this.authority = authority;
    Database database = context.database();
    Clock clock = Clock.systemUTC();
    SitePackage sitePackage = SitePackage.in(context.settings().installation().resolve("share"));
    Agents agents = new Agents(database, authority.fingerprint(), sitePackage, clock);
    context.definitions().add(agents);
    new AgentRoutes(agents).addTo(context.api());
    new AgentPages(agents, context.drafts()).addTo(context.pages());
    context.menu().add(Menu.Group.CONNECT, 10, ResourceKind.AGENT);
    context.overview().nodes(ResourceKind.AGENT, new AgentOverview(agents));

    relaysOnly = InternalAccess.relaysOnly(database);
    serveRelays(new Registry(database, authority, sitePackage, clock));
    context.internalPort().behind(relaysOnly, new RelayHeartbeats(database));
    context.internalPort().forAnyone(new NodeAdmission(database, authority, sealingKey));
  }

  /** Offers a service to relays. Call it before {@link #start}. */
  void serveRelays(BindableService service) {
    forRelays.add(service);
    context.internalPort().behind(relaysOnly, service);
  }

  /** Takes this server's internal address, if it has one. */
  void start(@Nullable HostPort internal) {
    ServeSettings settings = context.settings();
    String name = context.node().name();
    NodeRoutes nodes = new NodeRoutes(context.database(), authority.fingerprint(), internal);
    nodes.addTo(context.api());
    nodes.forgetGone();
    context.every(Duration.ofSeconds(20), "forget-nodes", nodes::forgetGone);
    if (context.has(ProcessRole.RELAY)) {
      HostPort address = settings.relayAddress();
      HostPort near = nearSide(settings.relayListen(), internal);
      Runnable admit =
          () ->
              context
                  .database()
                  .useTransaction(handle -> Relays.admit(handle, name, address, near));
      admit.run();
      // A node that was forgotten while it was frozen or cut off lists itself again, relay and all.
      context.routine().repeat(Duration.ofSeconds(10), "list its relay", admit);
      context.own(
          RelayPort.open(
              settings, address, context.inProcess(asOwnRelay(name)), context.metrics()));
    } else {
      context.database().useTransaction(handle -> Relays.remove(handle, name));
    }
  }

  /** The services, as called by the relay in this process, which has the process's name. */
  private List<BindableService> asOwnRelay(String name) {
    ServerInterceptor naming =
        new ServerInterceptor() {
          @Override
          public <Q, R> ServerCall.Listener<Q> interceptCall(
              ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            return Contexts.interceptCall(CallingRelay.named(name), call, headers, next);
          }
        };
    return forRelays.stream()
        .<BindableService>map(service -> () -> ServerInterceptors.intercept(service, naming))
        .toList();
  }

  /** Workers go straight to the port: the sites' address may lead through a firewall. */
  private static HostPort nearSide(HostPort listen, @Nullable HostPort internal) {
    if (!listen.host().equals("0.0.0.0") && !listen.host().equals("::")) {
      return listen;
    }
    return new HostPort(internal == null ? "127.0.0.1" : internal.host(), listen.port());
  }

  Fingerprint authority() {
    return authority.fingerprint();
  }
}
