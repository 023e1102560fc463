package dev.culvert.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.network.KnownRelays;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.RelayLists;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.PresenceReply;
import dev.culvert.proto.v1.PresenceReport;
import dev.culvert.proto.v1.RegistryGrpc;
import dev.culvert.proto.v1.RelayList;
import dev.culvert.proto.v1.SessionReport;
import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.testing.FaultProxy;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One relay cannot change where a site dials, whom it trusts, or what the others report. */
class RelayTrustTest {
  @AutoClose private final Rig rig = new Rig();

  private static PresenceReply report(RigRelay relay, PresenceReport.Builder report) {
    return RegistryGrpc.newBlockingStub(relay.toServer).report(report.build());
  }

  private SignedRelayList signedList() {
    return report(rig.first, PresenceReport.newBuilder().setAfter(0)).getRelays();
  }

  @Test
  void aListThatIsChangedForeignOrOlderIsIgnored() throws Exception {
    SignedRelayList older = signedList();
    RigRelay second = rig.addRelay("second");
    SignedRelayList genuine = Rig.eventually().until(this::signedList, list -> !list.equals(older));
    KnownRelays known =
        KnownRelays.only(rig.first.settings.address(), rig.authority.fingerprint()).with(genuine);
    assertThat(known.addresses())
        .containsExactly(rig.first.settings.address(), second.settings.address());

    RelayList later =
        RelayList.parseFrom(older.getList()).toBuilder()
            .setIssuedEpochMillis(Long.MAX_VALUE)
            .build();
    Identity relay = rig.certify(new Peer.Relay());
    for (SignedRelayList offered :
        List.of(
            older,
            SignedRelayList.getDefaultInstance(),
            genuine.toBuilder().setList(later.toByteString()).build(),
            RelayLists.sign(later, relay.key().getPrivate(), relay.certificate()),
            RelayLists.sign(later, relay.key().getPrivate(), relay.authority()))) {
      assertThat(known.with(offered)).isEqualTo(known);
    }
  }

  @Test
  void aRelayInsideTheSiteIsDialledOnlyIfTheSiteAllowsIt() throws Exception {
    RigRelay inside = rig.addRelay("inside");
    Site site = rig.enrolled(rig.register("box"));
    rig.stopRelay();
    // As if the token's relay had answered from the Internet.
    Path file = site.home.directory().resolve("relays.txt");
    Files.writeString(file, Files.readString(file).replace("LOCAL", "PUBLIC"));
    assertThat(site.failedChecks())
        .filteredOn(check -> check.name().equals("relay inside"))
        .singleElement()
        .asString()
        .contains("inside this site", "allow list");

    FaultProxy token = rig.own(new FaultProxy(rig.port()));
    Files.writeString(file, Files.readString(file).replace(":" + rig.port(), ":" + token.port()));
    Credentials saved = site.credentials();
    new Credentials(
            saved.agentName(),
            Rig.local(token.port()),
            saved.proxy(),
            saved.tokenHash(),
            saved.identity())
        .save(site.home);
    site.start();
    Rig.eventually().until(() -> token.connections() >= 3);
    assertThat(rig.state("box").instances()).isZero();
    site.allowList().allow(inside.settings.address());
    rig.awaitRelays("box", inside);
  }

  @Test
  void aRenewalCannotChangeTheAuthority() {
    Site site = rig.enrolled(rig.register("box"));
    Identity before = site.credentials().identity();
    rig.stopRelay();
    rig.clock.advance(Duration.ofDays(40));
    IssuedCertificate foreign =
        CertificateAuthority.open(rig.folder.resolve("other.pem"), rig.clock)
            .issue(before.peer(), before.key().getPublic());
    AtomicInteger renewals = new AtomicInteger();
    rig.first.start(
        ClientInterceptors.intercept(rig.first.toServer, renewingWith(foreign, renewals)));
    site.start();
    Rig.eventually().until(() -> renewals.get() >= 2);
    assertThat(site.credentials().identity().certificate()).isEqualTo(before.certificate());
    assertThat(site.credentials().identity().authority()).isEqualTo(before.authority());
  }

  private static ClientInterceptor renewingWith(
      IssuedCertificate certificate, AtomicInteger count) {
    return new ClientInterceptor() {
      @Override
      public <Q, R> ClientCall<Q, R> interceptCall(
          MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        ClientCall<Q, R> call = next.newCall(method, options);
        if (!method.equals(RegistryGrpc.getRenewMethod())) {
          return call;
        }
        count.incrementAndGet();
        return new ForwardingClientCall.SimpleForwardingClientCall<>(call) {
          @Override
          public void start(ClientCall.Listener<R> listener, Metadata headers) {
            super.start(
                new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
                  @Override
                  public void onMessage(R genuine) {
                    super.onMessage(method.parseResponse(certificate.toByteString().newInput()));
                  }
                },
                headers);
          }
        };
      }
    };
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void absurdCountsHoldUpNeitherTheOtherRelaysNorARevocation(boolean negative) {
    RigRelay second = rig.addRelay("second");
    rig.online("box");
    rig.awaitRelays("box", rig.first, second);
    second.stop();
    SessionReport.Builder absurd =
        SessionReport.newBuilder()
            .setBoxId(rig.state("box").boxes().get(0).id())
            .setVersion("v".repeat(10_000))
            .setOpenTunnels(negative ? Integer.MIN_VALUE : Integer.MAX_VALUE)
            .setBytes(negative ? Long.MIN_VALUE : Long.MAX_VALUE);
    report(
        second,
        PresenceReport.newBuilder()
            .setMark(1)
            .addSessions(absurd.setSessionId("a").build())
            .addSessions(absurd.setSessionId("b").build()));
    assertThat(rig.state("box").openTunnels()).isNotNegative();
    assertThat(rig.state("box").bytes()).isNotNegative();
    assertThat(rig.state("box").version()).hasSizeLessThanOrEqualTo(64);

    rig.unlist(second);
    rig.awaitRelays("box", rig.first);
    assertThat(report(rig.first, PresenceReport.newBuilder().setMark(1)).getOutOfStep()).isFalse();
  }

  @Test
  void aRelayReportsForItselfAloneAndAStrayReportIsPutRight() {
    RigRelay second = rig.addRelay("second");
    rig.online("box");
    rig.awaitRelays("box", rig.first, second);
    second.stop();
    SessionReport firsts =
        rig.database.query(
            handle ->
                handle
                    .select("SELECT id, box_id FROM agent_session WHERE relay = ?", rig.first.name)
                    .map(
                        (row, context) ->
                            SessionReport.newBuilder()
                                .setSessionId(row.getString(1))
                                .setBoxId(row.getString(2))
                                .build())
                    .one());
    report(second, PresenceReport.newBuilder().setMark(1));
    report(
        second,
        PresenceReport.newBuilder()
            .setAfter(1)
            .setMark(2)
            .addSessions(firsts)
            .addEndedSessionIds(firsts.getSessionId()));
    assertThat(rig.state("box").boxes().get(0).relays()).containsExactly(rig.first.name);
    rig.unlist(second);
    assertThatThrownBy(() -> report(second, PresenceReport.newBuilder()))
        .hasMessageContaining("not one of this platform's");

    // As from a server that was paused with an early report in its hands.
    report(rig.first, PresenceReport.newBuilder().setMark(1));
    rig.awaitRelays("box", rig.first);
  }
}
