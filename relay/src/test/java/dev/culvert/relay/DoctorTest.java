package dev.culvert.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.network.WebProxy;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.testing.Scratch;
import dev.culvert.testing.TestAuthority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each fault gives one failed check, with its own name and remedy. */
class DoctorTest {
  @AutoClose private static Rig rig;
  @AutoClose private static Listener echo;
  private Site site;

  @BeforeAll
  static void start() throws IOException {
    rig = new Rig();
    echo = Listener.echo();
  }

  @BeforeEach
  void enroll() {
    site = rig.enrolled(rig.register("box-" + UUID.randomUUID()), echo.port());
  }

  private void reachRelayAt(int port) {
    Credentials now = site.credentials();
    new Credentials(now.agentName(), Rig.local(port), now.proxy(), now.tokenHash(), now.identity())
        .save(site.home);
  }

  private void useProxy(Listener proxy, String login) {
    site.credentials()
        .with(Optional.of(new WebProxy(Rig.local(rig.own(proxy).port()), login)))
        .save(site.home);
  }

  private void assertFails(String name, String detail, String hint) {
    assertThat(site.failedChecks())
        .singleElement()
        .satisfies(
            check -> assertThat(check.name()).isEqualTo(name),
            check -> assertThat(check.detail()).contains(detail),
            check -> assertThat(check.hint()).contains(hint));
  }

  @Test
  void aClosedPort() {
    assertThat(site.failedChecks()).isEmpty();
    int closed = Scratch.freePort();
    reachRelayAt(closed);
    assertFails("firewall", "127.0.0.1:" + closed, "Allow outbound TCP");
  }

  @Test
  void aProxyThatRefuses() throws IOException {
    Listener proxy = NetworkFaults.webProxy(Rig.local(rig.port()), rig.port());
    useProxy(proxy, null);
    assertFails("proxy", "407", "wants a login");
    useProxy(proxy, "site:wrong");
    assertFails("proxy", "407", "refused the login");
    useProxy(proxy, NetworkFaults.LOGIN);
    assertThat(site.failedChecks()).isEmpty();
    reachRelayAt(echo.port());
    assertFails("proxy", "403", "allow CONNECT");
  }

  @Test
  void aProxyThatSignsTlsAnew() throws Exception {
    Listener inspector =
        rig.own(
            NetworkFaults.tlsServer(
                new TestAuthority("Plant Web Gateway").issue("127.0.0.1").serverContext()));
    useProxy(NetworkFaults.webProxy(Rig.local(rig.port()), inspector.port()), NetworkFaults.LOGIN);
    assertFails("tls", "CN=Plant Web Gateway", "exemption from TLS inspection");
    Invitation token = Rig.via(rig.register("inspected"), Rig.local(inspector.port()));
    assertThatThrownBy(() -> rig.enrolled(token)).hasMessageContaining("CN=Plant Web Gateway");
  }

  @Test
  void aProxyThatDropsAlpn() throws Exception {
    reachRelayAt(
        rig.own(NetworkFaults.tlsServer(NetworkFaults.presenting(rig.certify(new Peer.Relay()))))
            .port());
    assertFails("tls", "drops ALPN", "exemption from TLS inspection");
  }

  @Test
  void anotherPlatformsRelayOrAnotherBox() throws Exception {
    reachRelayAt(rig.own(new Rig()).port());
    assertFails("tls", "is not the platform's relay", "new token");
    reachRelayAt(
        rig.own(NetworkFaults.tlsServer(NetworkFaults.presenting(site.credentials().identity())))
            .port());
    assertFails("tls", "is not the platform's relay", "new token");
  }

  @Test
  void aClockThatWasNeverSet() {
    site.clock = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);
    assertFails("clock", "clock says 1970-01-01", "Set this machine's clock");
  }

  @Test
  void eachTargetThatCannotBeReached() throws IOException {
    HostPort closed = Rig.local(Scratch.freePort());
    site.allowList().allow(closed);
    assertFails("target " + closed, closed.toString(), "database is running");
    site.allowList().disallow(closed);
    HostPort dropping = Rig.local(NetworkFaults.droppingPort(rig));
    site.allowList().allow(dropping);
    site.dialLimit = Duration.ofMillis(500);
    assertFails("target " + dropping, "no answer", "firewalls");
  }

  @Test
  void aDamagedHome() throws IOException {
    Path list = site.home.directory().resolve("allow.txt");
    Files.writeString(list, "erp.plant\n", StandardOpenOption.APPEND);
    assertFails("allow list", "Line 3", "Correct");
    Path identity = site.home.directory().resolve("identity.pem");
    String good = Files.readString(identity);
    Files.writeString(identity, good.substring(0, 400));
    assertFails("enrolment", "is damaged", "--replace");
    Files.writeString(identity, good.replace("format: 1", "format: 2"));
    assertFails("enrolment", "has format 2", "Upgrade");
  }
}
