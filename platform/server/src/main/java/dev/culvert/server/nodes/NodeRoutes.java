package dev.culvert.server.nodes;

import static dev.culvert.store.access.Role.ADMIN;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.agents.Relays;
import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.access.Audit;
import dev.culvert.store.access.Caller;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.names.Rids;
import dev.culvert.store.nodes.Nodes;
import dev.culvert.store.nodes.Nodes.NodeStatus;
import dev.culvert.store.nodes.Nodes.NodeView;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The admin's view of servers, relays and workers. */
public final class NodeRoutes {
  private final Database database;
  private final Fingerprint authority;
  private final @Nullable HostPort internalAddress;

  record NewRelay(String name, String address, @Nullable String workerAddress) {}

  record JoinToken(String name, String address, String token) {}

  /** The internal address is this server's; null if it has not opened that port. */
  public NodeRoutes(Database database, Fingerprint authority, @Nullable HostPort internalAddress) {
    this.database = database;
    this.authority = authority;
    this.internalAddress = internalAddress;
  }

  public void addTo(Api api) {
    Api global = api.global();
    global
        .get("/nodes", ADMIN, "List the servers, relays and workers")
        .returnsList(NodeView.class, call -> database.query(Nodes::list));
    global
        .post("/nodes", ADMIN, "Issue the token with which a relay joins")
        .accepts(NewRelay.class)
        .returns(JoinToken.class, this::addRelay);
    global
        .delete("/nodes/{node}", ADMIN, "Shut a relay out, or forget a stopped server or worker")
        .returns(
            NodeView.class,
            call ->
                database.inTransaction(handle -> revoke(handle, call.caller(), call.path("node"))));
  }

  /** Drops the servers and workers that will not come back. */
  public void forgetGone() {
    database.useTransaction(handle -> Nodes.gone(handle).forEach(name -> forget(handle, name)));
  }

  private JoinToken addRelay(Call call) {
    NewRelay relay = call.body(NewRelay.class);
    if (!relay.name().matches("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")
        || relay.name().equals(Relays.LOCAL)) {
      throw invalid(
          "\"" + relay.name() + "\" cannot name a relay",
          "Use up to 63 ASCII letters, digits, dots and dashes, other than \"local\".");
    }
    HostPort address = address(relay.address());
    RelayHosts.Host host =
        new RelayHosts.Host(
            relay.name(),
            address,
            relay.workerAddress() == null ? address : address(relay.workerAddress()));
    if (internalAddress == null) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "this server has no port at which a relay could reach it",
          "Start it with --internal-listen HOST:PORT.");
    }
    Invitation token = Invitation.issue(Invitation.Kind.JOIN_TOKEN, internalAddress, authority);
    database.useTransaction(
        handle -> {
          if (find(handle, host.name()).filter(NodeRoutes::usesDatabase).isPresent()) {
            throw invalid(host.name() + " is a server or a worker", "Choose another name.");
          }
          RelayHosts.invite(handle, host, token.secret());
          audit(handle, call.caller(), "relay.token", host.name());
        });
    return new JoinToken(host.name(), address.toString(), token.encode());
  }

  public static NodeView revoke(Handle handle, Caller admin, String given) {
    String name = Rids.printable(given);
    NodeView node =
        find(handle, name)
            .or(() -> Nodes.keyHolder(handle, name))
            .orElseThrow(
                () ->
                    new CulvertException(
                        ErrorCode.NOT_FOUND,
                        "there is no node \"" + name + "\"",
                        "See the nodes: culvert nodes list"));
    if (usesDatabase(node) && node.status() == NodeStatus.ONLINE) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          name + " is running, and holds the database's login",
          "Stop it, or change that login; then revoke it, and run culvert keys rotate.");
    }
    RelayHosts.revoke(handle, name);
    forget(handle, name);
    audit(handle, admin, "node.revoke", name);
    return new NodeView(
        name, node.roles(), NodeStatus.REVOKED, node.version(), node.address(), node.lastSeenAt());
  }

  private static void forget(Handle handle, String name) {
    Nodes.remove(handle, name);
    Relays.remove(handle, name);
  }

  private static boolean usesDatabase(NodeView node) {
    return !node.roles().equals(List.of("relay"));
  }

  private static Optional<NodeView> find(Handle handle, String name) {
    return Nodes.list(handle).stream().filter(node -> node.name().equals(name)).findFirst();
  }

  private static void audit(Handle handle, Caller admin, String action, String name) {
    Audit.record(handle, null, admin.tokenRid(), action, name, name);
  }

  private static HostPort address(String text) {
    try {
      return HostPort.parse(text);
    } catch (IllegalArgumentException e) {
      throw invalid(String.valueOf(e.getMessage()), "Give the relay's address as HOST:PORT.");
    }
  }

  private static CulvertException invalid(String message, String hint) {
    return new CulvertException(ErrorCode.INVALID_ARGUMENT, message, hint);
  }
}
