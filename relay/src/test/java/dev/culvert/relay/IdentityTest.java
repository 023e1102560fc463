package dev.culvert.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.v1.CheckRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.v1.RenewRequest;
import dev.culvert.proto.wire.WireException;
import dev.culvert.server.agents.AgentState;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.tunnel.TunnelRoute;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Clock;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tokens, certificates, clocks and revocation. */
class IdentityTest {
  @AutoClose private final Rig rig = new Rig();
  @AutoClose private final Listener echo = Listener.echo();

  IdentityTest() throws IOException {}

  private void assertRefused(Invitation token, String why) {
    assertThatThrownBy(() -> rig.enrolled(token))
        .hasMessageContaining(why)
        .isInstanceOfSatisfying(
            WireException.class, e -> assertThat(e.code()).isEqualTo("UNAUTHENTICATED"));
  }

  private void assertServes(String name) throws IOException {
    try (Socket socket = rig.open(name, echo.port())) {
      Listener.assertEchoes(socket);
    }
  }

  /** Moves the platform's clock, and waits until the relay's certificate is of that time. */
  private void pass(int days) {
    rig.clock.advance(Duration.ofDays(days));
    Rig.eventually().until(() -> rig.access().probe().isEmpty());
  }

  @Test
  void aTokenEnrolsOneBoxWithinADay() {
    Invitation token = rig.register("once");
    assertThat(rig.state("once").status()).isEqualTo(AgentState.Status.PENDING);
    rig.enrolled(token);
    assertThat(rig.state("once").status()).isEqualTo(AgentState.Status.OFFLINE);
    assertRefused(token, "already enrolled another box");

    Invitation late = rig.register("late");
    rig.clock.advance(Duration.ofHours(24));
    assertRefused(late, "lapsed");
  }

  @Test
  void anEnrolmentWhoseReplyWasLostIsRepeatedByTheSameBoxOnly() throws Exception {
    Invitation token = rig.register("box");
    Listener losingReplies =
        rig.own(
            new Listener(
                client -> {
                  try (Socket relay = new Socket(InetAddress.getLoopbackAddress(), rig.port())) {
                    Listener.spawn(
                        () -> client.getInputStream().transferTo(relay.getOutputStream()));
                    byte[] bytes = new byte[16_384];
                    for (int n;
                        (n = relay.getInputStream().read(bytes)) > 0
                            && rig.state("box").boxes().isEmpty(); ) {
                      client.getOutputStream().write(bytes, 0, n);
                    }
                  }
                }));
    Site site = new Site(rig.clock);
    assertThatThrownBy(() -> site.enroll(Rig.via(token, Rig.local(losingReplies.port()))))
        .isInstanceOf(WireException.class);
    assertRefused(token, "already enrolled another box");
    assertThat(site.enroll(token).identity().peer())
        .isEqualTo(site.enroll(token).identity().peer());
    assertThat(rig.state("box").boxes()).hasSize(1);
  }

  @Test
  void onceABoxHasEnrolledOnlyTheAdminAddsAnother() {
    Invitation first = rig.register("pair");
    Invitation spare = Rig.parse(rig.agents().token(rig.developer, "pair"));
    rig.enrolled(first);
    assertRefused(spare, "not known");
    assertThatThrownBy(() -> rig.agents().token(rig.developer, "pair"))
        .extracting("failure.code")
        .isEqualTo(ErrorCode.FORBIDDEN);
    assertThatThrownBy(() -> rig.register("pair"))
        .extracting("failure.code")
        .isEqualTo(ErrorCode.CONFLICT);
    assertThatThrownBy(() -> rig.agents().show(rig.newOntology(), rig.state("pair").rid()))
        .extracting("failure.code")
        .isEqualTo(ErrorCode.NOT_FOUND);
    rig.enrolled(rig.anotherToken("pair"));
    assertThat(rig.state("pair").boxes()).hasSize(2);
  }

  @Test
  void certificatesRenewWithoutDisturbingATunnel() throws Exception {
    Site site = rig.online("box", echo.port());
    Identity first = site.credentials().identity();
    Socket socket = rig.own(rig.open("box", echo.port()));
    pass(16);
    Rig.eventually()
        .until(
            () ->
                site.credentials()
                    .identity()
                    .certificate()
                    .getNotAfter()
                    .after(first.certificate().getNotAfter()));
    assertThat(site.credentials().identity().key().getPublic()).isEqualTo(first.key().getPublic());
    pass(16);
    Listener.assertEchoes(socket);
    assertServes("box");
  }

  @Test
  void aBoxThatWasOffForMonthsComesBackUnlessItWasRevoked() throws Exception {
    Site kept = rig.enrolled(rig.register("kept"), echo.port());
    Site stolen = rig.enrolled(rig.register("stolen"), echo.port());
    rig.agents().revoke(rig.developer, "stolen");
    pass(200);
    kept.start();
    rig.awaitInstances("kept", 1);
    assertServes("kept");
    ManagedChannel channel = rig.channel(stolen.credentials().identity());
    assertThatThrownBy(
            () -> EnrollmentGrpc.newBlockingStub(channel).renew(RenewRequest.getDefaultInstance()))
        .hasMessageContaining("was revoked");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void revokingOrDeletingEndsTheLinkAndItsTunnels(boolean revoke) throws Exception {
    Site site = rig.online("box", echo.port());
    TunnelRoute route = rig.route("box", Rig.local(echo.port()));
    Socket socket = rig.own(rig.open(route));
    Listener.assertEchoes(socket);
    if (revoke) {
      assertThat(rig.agents().revoke(rig.developer, "box").status())
          .isEqualTo(AgentState.Status.REVOKED);
    } else {
      rig.delete("box");
    }
    assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketException.class);
    assertThat(rig.refusal(route))
        .hasMessageContaining(revoke ? "box was revoked" : "does not exist");
    Rig.eventually().until(() -> echo.openConnections() == 0);
    assertThat(site.failedChecks()).map(check -> check.name()).containsExactly("revocation");
  }

  @Test
  void aRevokedAgentTakesANewBoxButNeverItsOldOne() {
    Invitation first = rig.register("box");
    Site site = rig.enrolled(first, echo.port());
    Identity old = site.credentials().identity();
    Invitation unused = rig.anotherToken("box");
    rig.agents().revoke(rig.developer, "box");
    assertRefused(unused, "not known");

    Invitation fresh = rig.anotherToken("box");
    assertThat(rig.state("box").status()).isEqualTo(AgentState.Status.PENDING);
    assertThatThrownBy(() -> site.enroll(first)).hasMessageContaining("was revoked");
    assertThatThrownBy(() -> site.enroll(fresh)).hasMessageContaining("already enrolled");
    assertThat(site.enroll(fresh, true).identity().key().getPublic())
        .isNotEqualTo(old.key().getPublic());
    assertThat(site.failedChecks()).isEmpty();
    assertThatThrownBy(
            () ->
                EnrollmentGrpc.newBlockingStub(rig.channel(old))
                    .check(CheckRequest.getDefaultInstance()))
        .hasMessageContaining("was revoked");
  }

  @ParameterizedTest
  @ValueSource(ints = {-100, 100})
  void aClockThatIsHoursOffStillWorks(int hours) throws Exception {
    Site site = rig.own(new Site(Clock.offset(rig.clock, Duration.ofHours(hours))));
    site.enroll(rig.register("box"));
    site.allowList().allow(Rig.local(echo.port()));
    site.start();
    rig.awaitInstances("box", 1);
    assertServes("box");
    assertThat(site.failedChecks())
        .singleElement()
        .asString()
        .contains("clock", hours < 0 ? "6000 minutes behind" : "6000 minutes ahead");
  }
}
