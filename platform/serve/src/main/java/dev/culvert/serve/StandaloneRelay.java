package dev.culvert.serve;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.culvert.cli.Version;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.AdmissionGrpc;
import dev.culvert.proto.v1.AttendReply;
import dev.culvert.proto.v1.AttendRequest;
import dev.culvert.proto.v1.AttendanceGrpc;
import dev.culvert.proto.v1.JoinRequest;
import dev.culvert.proto.wire.FailoverChannel;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.nodes.Nodes;
import io.grpc.StatusRuntimeException;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A relay in a process that has no server. It joins with a token, and then dials any server. */
final class StandaloneRelay {
  private static final Logger LOG = LoggerFactory.getLogger(StandaloneRelay.class);

  private final RoleSettings roles;
  private final Routine routine;
  private final Path file;
  private final FailoverChannel servers;
  private volatile RelayMembership pass;

  /** Returns once a server has accepted it and it listens. */
  StandaloneRelay(
      ServeSettings settings,
      DataDirectory data,
      Lifetime lifetime,
      Routine routine,
      MeterRegistry metrics) {
    this.routine = routine;
    roles = settings.roleSettings();
    file = data.keys().resolve("relay.json");
    pass = obtainPass();
    HostPort address = HostPort.parse(requireNonNull(pass.address()));
    if (settings.givenRelayAddress() != null && !address.equals(settings.givenRelayAddress())) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "this relay joined with the address " + address + ", which is not --relay-address",
          "Leave the flag out, or issue a new token: culvert nodes add-relay NAME --address HOST:PORT");
    }
    Identity identity = pass.identity();
    servers =
        lifetime.own(
            new FailoverChannel(
                "server",
                () -> addresses(pass),
                InternalTls.client(
                    Fingerprint.of(identity.authority()),
                    Peer.Server.class::isInstance,
                    () -> identity)));
    lifetime.own(
        routine.patiently(
            () -> {
              attend();
              return RelayPort.open(settings, address, servers, metrics);
            }));
    routine.repeat(Nodes.BEAT, "reach a server", this::attend);
    lifetime.own(this::leave);
  }

  /** Without a server it can admit no agent. */
  void requireServer() {
    servers.require();
  }

  private RelayMembership obtainPass() {
    Optional<RelayMembership> held = RelayMembership.read(file);
    Optional<Invitation> token = readToken(held.isPresent());
    if (token.isPresent() && held.filter(old -> old.cameFrom(token.get())).isEmpty()) {
      return join(token.get());
    }
    return held.orElseThrow(
        () ->
            new CulvertException(
                ErrorCode.INVALID_ARGUMENT,
                "this relay has not joined a platform",
                "As the admin, run culvert nodes add-relay NAME --address HOST:PORT, and give its"
                    + " token here with --join-token-file."));
  }

  private Optional<Invitation> readToken(boolean joined) {
    try {
      return Optional.ofNullable(roles.joinToken())
          .map(Supplier::get)
          .filter(text -> !joined || !text.isBlank())
          .map(text -> Invitation.parse(Invitation.Kind.JOIN_TOKEN, text));
    } catch (CommandFailure unreadable) {
      // The token was for one use, so its file may well have been deleted since.
      if (joined) {
        return Optional.empty();
      }
      throw unreadable;
    }
  }

  /** The key is saved first, so that a lost reply does not waste the token. */
  private RelayMembership join(Invitation token) {
    Path draftFile = file.resolveSibling("relay.json.next");
    RelayMembership draft =
        RelayMembership.read(draftFile)
            .filter(earlier -> earlier.cameFrom(token))
            .orElseGet(() -> RelayMembership.draft(token));
    draft.saveTo(draftFile);
    JoinRequest request =
        JoinRequest.newBuilder()
            .setSecret(token.secret())
            .setPublicKey(ByteString.copyFrom(draft.keyPair().getPublic().getEncoded()))
            .build();
    SslContext tls = InternalTls.client(token.authority(), Peer.Server.class::isInstance, null);
    try (FailoverChannel any = new FailoverChannel("server", () -> addresses(draft), tls)) {
      RelayMembership granted =
          draft.granted(
              routine.patiently(
                  () -> {
                    any.require();
                    return AdmissionGrpc.newBlockingStub(any)
                        .withDeadlineAfter(Duration.ofSeconds(20))
                        .joinRelay(request);
                  }));
      granted.saveTo(file);
      Files.delete(draftFile);
      return granted;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void attend() {
    servers.require();
    List<String> known = say(false, Duration.ofSeconds(10)).getServersList();
    if (!known.isEmpty() && !known.equals(pass.servers())) {
      pass = pass.withServers(known);
      pass.saveTo(file);
    }
  }

  private void leave() {
    routine.close();
    try {
      say(true, Duration.ofSeconds(2));
    } catch (StatusRuntimeException e) {
      LOG.debug("no server heard that this relay stops", e);
    }
  }

  private AttendReply say(boolean leaving, Duration deadline) {
    return AttendanceGrpc.newBlockingStub(servers)
        .withDeadlineAfter(deadline)
        .attend(
            AttendRequest.newBuilder().setVersion(Version.current()).setLeaving(leaving).build());
  }

  private List<HostPort> addresses(RelayMembership of) {
    return roles.servers().isEmpty()
        ? of.servers().stream().map(HostPort::parse).toList()
        : roles.servers();
  }
}
