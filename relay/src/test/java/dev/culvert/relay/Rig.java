package dev.culvert.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.culvert.agent.network.RelayAccess;
import dev.culvert.proto.trust.Certificates;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.RenewingIdentity;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.relay.port.RelaySettings;
import dev.culvert.server.agents.AgentDefinition;
import dev.culvert.server.agents.AgentState;
import dev.culvert.server.agents.Agents;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.agents.Relays;
import dev.culvert.server.agents.SitePackage;
import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Ontology;
import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.tunnel.RelayTunnels;
import dev.culvert.worker.tunnel.TunnelRoute;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/**
 * A real server, relays and worker's tunnel client in this JVM, with a clock that tests can move.
 */
public final class Rig implements AutoCloseable {
  /** A database has one list of relays, so rigs take turns with them. */
  private static final Queue<Database> SPARE = new ConcurrentLinkedQueue<>();

  public final Database database =
      Objects.requireNonNullElseGet(
          SPARE.poll(), () -> Database.open(PostgresServer.shared().newStoreUrl()));
  final MovableClock clock = new MovableClock();
  public final Path folder = Scratch.folder("rig");
  public final CertificateAuthority authority =
      CertificateAuthority.open(folder.resolve("authority.pem"), clock);
  public final Scope developer = newOntology();
  final Scope admin =
      new Scope(new Caller("ri.token.admin", Role.ADMIN, null), developer.ontology());
  public final RigRelay first;

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final List<RigRelay> relays = new ArrayList<>();
  private final UnaryOperator<RelaySettings> change;
  private final Agents agents =
      new Agents(database, authority.fingerprint(), SitePackage.in(folder), clock);
  private final RelayTunnels tunnels;

  public Rig() {
    this(standard -> standard);
  }

  public Rig(UnaryOperator<RelaySettings> change) {
    this.change = change;

    try {
      Files.writeString(folder.resolve("culvert-agent.tar.gz.sha256"), "0".repeat(64));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    first = addRelay(Relays.LOCAL);
    tunnels = newWorker();
  }

  /** Another running relay of this platform. */
  public RigRelay addRelay(String name) {
    int port = Scratch.freePort();
    RigRelay relay =
        new RigRelay(
            this,
            name,
            change.apply(
                new RelaySettings(new InetSocketAddress("127.0.0.1", port), local(port), 64)));
    relays.add(relay);
    list(relay, relay.settings.address(), local(port));
    relay.start();
    return relay;
  }

  /** More relays for agents to stay connected to. Workers cannot reach them, and use the first. */
  public void addSpareRelays(int count) {
    for (int n = 0; n < count; n++) {
      RigRelay spare = addRelay("spare-" + n);
      list(spare, spare.settings.address(), local(Scratch.freePort()));
    }
  }

  /** Sets where sites and workers dial the relay. */
  public void list(RigRelay relay, HostPort forSites, HostPort forWorkers) {
    database.useTransaction(handle -> Relays.admit(handle, relay.name, forSites, forWorkers));
  }

  /** Takes the relay off the list, and leaves it running. */
  public void unlist(RigRelay relay) {
    database.useTransaction(handle -> Relays.remove(handle, relay.name));
  }

  /** A worker's way to the relays, which has yet to find anything out about them. */
  public RelayTunnels newWorker() {
    return own(
        new RelayTunnels(
            database,
            new RenewingIdentity(key -> authority.issue(new Peer.Worker(), key), clock),
            first.settings.liveness(),
            clock));
  }

  public static HostPort local(int port) {
    return new HostPort("127.0.0.1", port);
  }

  public static ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25));
  }

  Scope newOntology() {
    Caller admin = new Caller("ri.token.admin", Role.ADMIN, null);
    String name = "plant-" + UUID.randomUUID().toString().substring(0, 8);
    Ontology ontology = database.inTransaction(handle -> Ontologies.create(handle, admin, name));
    return new Scope(new Caller("ri.token.developer", Role.DEVELOPER, ontology), ontology);
  }

  public void startRelay() {
    first.start();
  }

  public void stopRelay() {
    first.stop();
  }

  public int port() {
    return first.port();
  }

  public int openTunnels() {
    return relays.stream().mapToInt(RigRelay::openTunnels).sum();
  }

  Agents agents() {
    return agents;
  }

  public AgentState state(String name) {
    return agents().show(developer, name);
  }

  public Invitation register(String name) {
    return parse(agents().register(developer, new AgentDefinition(name, null)));
  }

  public Invitation anotherToken(String name) {
    return parse(agents().token(admin, name));
  }

  public void revoke(String name) {
    agents().revoke(developer, name);
  }

  void delete(String name) {
    database.useTransaction(
        handle ->
            Resources.delete(
                handle, developer, Resources.get(handle, developer, ResourceKind.AGENT, name)));
  }

  static Invitation parse(Agents.Issued issued) {
    return Invitation.parse(Invitation.Kind.AGENT_TOKEN, issued.token());
  }

  /** The same token, for a site that reaches the relay by another address. */
  public static Invitation via(Invitation token, HostPort address) {
    return new Invitation(token.kind(), address, token.authority(), token.secret());
  }

  /** A running box of a new agent, which may dial these ports on loopback. */
  public Site online(String name, int... ports) {
    return online(register(name), ports);
  }

  public Site online(Invitation token, int... ports) {
    Site site = enrolled(token, ports);
    int before = state(site.name()).instances();
    site.start();
    awaitInstances(site.name(), before + 1);
    return site;
  }

  public Site enrolled(Invitation token, int... ports) {
    Site site = own(new Site(clock));
    site.enroll(token);
    IntStream.of(ports).forEach(port -> site.allowList().allow(local(port)));
    return site;
  }

  public void awaitInstances(String name, int count) {
    eventually().until(() -> state(name).instances() == count);
  }

  /** Waits until the agent's boxes are connected to exactly these relays. */
  public void awaitRelays(String name, RigRelay... expected) {
    Set<String> names = Stream.of(expected).map(relay -> relay.name).collect(Collectors.toSet());
    eventually()
        .until(
            () ->
                state(name).boxes().stream()
                    .flatMap(box -> box.relays().stream())
                    .collect(Collectors.toSet()),
            names::equals);
  }

  public TunnelRoute route(String name, HostPort target) {
    return new TunnelRoute(
        developer.ontologyRid(),
        List.of(state(name).rid()),
        target.host(),
        target.port(),
        "ri.build.1",
        false);
  }

  public Socket open(TunnelRoute route) {
    return tunnels.open(route);
  }

  Socket open(String name, int port) {
    return open(route(name, local(port)));
  }

  public CulvertException refusal(TunnelRoute route) {
    CulvertException refusal =
        catchThrowableOfType(CulvertException.class, () -> open(route).close());
    assertThat(refusal).as("the refusal of %s", route).isNotNull();
    return refusal;
  }

  Identity certify(Peer peer) {
    KeyPair key = Certificates.newKey();
    return Identity.of(key, authority.issue(peer, key.getPublic()));
  }

  RelayAccess access() {
    return access(first);
  }

  RelayAccess access(RigRelay relay) {
    return new RelayAccess(
        local(relay.port()), authority.fingerprint(), Optional.empty(), Liveness.DEFAULT, clock);
  }

  ManagedChannel channel(Identity identity) {
    return channel(first, identity);
  }

  ManagedChannel channel(RigRelay relay, Identity identity) {
    ManagedChannel channel = access(relay).openChannel(identity);
    own(channel::shutdownNow);
    return channel;
  }

  public synchronized <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  @Override
  public void close() throws Exception {
    relays.forEach(RigRelay::close);
    for (AutoCloseable part : parts) {
      part.close();
    }
    relays.forEach(this::unlist);
    SPARE.add(database);
  }
}
