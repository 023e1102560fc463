package dev.culvert.packaging.agents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.agent.doctor.Diagnosis;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.relay.Listener;
import dev.culvert.relay.Rig;
import dev.culvert.relay.RigRelay;
import dev.culvert.relay.Site;
import dev.culvert.relay.port.RelaySettings;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.streams.StreamDefinition;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.tunnel.TunnelRoute;
import dev.culvert.worker.tunnel.Tunnels;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** An agent follows the platform's relays, and a worker finds one that works. */
class ManyRelaysTest {
  @AutoClose private final Listener echo = Listener.echo();
  @AutoClose private final Rig rig = new Rig(s -> new RelaySettings(s.listen(), s.address(), 2));
  private final RigRelay first = rig.first;

  ManyRelaysTest() throws IOException {}

  private TunnelRoute route() {
    return rig.route("box", Rig.local(echo.port()));
  }

  private void assertServes(Tunnels worker, TunnelRoute route) throws IOException {
    try (Socket socket = worker.open(route)) {
      Listener.assertEchoes(socket);
    }
  }

  /** The one that workers take for the agent while all is well. */
  private RigRelay favourite(RigRelay other) throws IOException {
    try (Socket socket = rig.open(route())) {
      Listener.assertEchoes(socket);
    }
    Rig.eventually().until(() -> rig.openTunnels() == 0 && rig.state("box").openTunnels() == 0);
    return first.meter("opened.tunnels") == 1 ? first : other;
  }

  @Test
  void anAgentFollowsTheListAndOutlivesTheRelayOfItsToken() throws Exception {
    Site site = rig.online("box", echo.port());
    RigRelay second = rig.addRelay("second");
    rig.awaitRelays("box", first, second);
    assertThat(rig.state("box").instances()).isEqualTo(1);

    site.close();
    first.stop();
    assertThat(rig.register("later").relay()).isEqualTo(second.settings.address());
    site.start();
    rig.awaitRelays("box", second);
    assertServes(rig::open, route());

    RigRelay third = rig.addRelay("third");
    rig.awaitRelays("box", second, third);
    rig.unlist(first);
    rig.unlist(second);
    Rig.eventually().until(site::knownRelays, List.of(third.settings.address())::equals);
    Rig.eventually().until(() -> second.meter("agents") == 0);
    assertServes(rig::open, route());
  }

  @Test
  void anAgentThatWasOffFindsANewRelayAtTheAddressOfItsToken() throws Exception {
    FaultProxy name = rig.own(new FaultProxy(first.port()));
    Site site = rig.enrolled(Rig.via(rig.register("box"), Rig.local(name.port())), echo.port());
    RigRelay second = rig.addRelay("second");
    site.start();
    rig.awaitRelays("box", first, second);
    rig.unlist(first);
    Rig.eventually().until(site::knownRelays, List.of(second.settings.address())::equals);
    site.close();
    assertThat(site.credentials().relays(site.home).known().invited().name()).isEmpty();

    second.stop();
    rig.unlist(second);
    rig.list(first, Rig.local(name.port()), Rig.local(first.port()));
    site.start();
    rig.awaitRelays("box", first);
  }

  @Test
  void aFirewallMayAllowOnlySomeRelaysAndTheDoctorShowsEach() throws Exception {
    RigRelay blocked = rig.addRelay("blocked");
    HostPort closed = Rig.local(Scratch.freePort());
    rig.list(blocked, closed, Rig.local(blocked.port()));
    Site site = rig.online("box", echo.port());
    assertServes(rig::open, route());
    assertThat(blocked.meter("refusals", "reason", "dial")).as("it was not even asked").isZero();
    assertThat(site.failedChecks()).isEmpty();
    assertThat(site.checks())
        .filteredOn(check -> check.name().startsWith("relay "))
        .satisfiesExactly(
            check -> assertThat(check.detail()).isEqualTo(first.settings.address() + " answers."),
            check ->
                assertThat(check.detail())
                    .contains("Not in use", "Allow outbound TCP", closed.toString()));

    first.stop();
    assertThat(site.failedChecks())
        .map(Diagnosis::name)
        .containsExactly("firewall", "relay local", "relay blocked");
  }

  @Test
  void aWorkerGoesOnFromARelayThatIsDeadOrPausedAndSoDoesACancel() throws Exception {
    RigRelay second = rig.addRelay("second");
    Map<RigRelay, FaultProxy> ways = new HashMap<>();
    for (RigRelay relay : List.of(first, second)) {
      ways.put(relay, rig.own(new FaultProxy(relay.port())));
      rig.list(relay, relay.settings.address(), Rig.local(ways.get(relay).port()));
    }
    rig.online("box", echo.port());
    rig.awaitRelays("box", first, second);
    FaultProxy usual = ways.get(favourite(second));

    Socket query = rig.own(rig.open(route()));
    usual.stall();
    assertServes(rig::open, route().forCancel());
    query.close();

    usual.refuse();
    usual.cut();
    assertServes(rig.newWorker(), route());

    ways.values().forEach(FaultProxy::refuse);
    ways.values().forEach(FaultProxy::cut);
    CulvertException none = rig.refusal(route());
    assertThat(none).hasMessageContaining("cannot reach the relay");
    assertThat(none.isRetryable()).isTrue();
  }

  @Test
  void aWorkerGoesOnFromARelayThatHasLostTheAgentUnawares() throws Exception {
    RigRelay second = rig.addRelay("second");
    Map<RigRelay, FaultProxy> ways = new HashMap<>();
    for (RigRelay relay : List.of(first, second)) {
      ways.put(relay, rig.own(new FaultProxy(relay.port())));
      rig.list(relay, Rig.local(ways.get(relay).port()), Rig.local(relay.port()));
    }
    rig.online("box", echo.port());
    rig.awaitRelays("box", first, second);
    RigRelay usual = favourite(second);
    ways.get(usual).stall();
    assertServes(rig::open, route());
    assertServes(rig::open, route());
    assertThat(usual.meter("refusals", "reason", "dial")).as("asked once only").isEqualTo(1);
  }

  @Test
  void theTunnelLimitCountsAllRelaysAndAllBoxes() throws Exception {
    RigRelay second = rig.addRelay("second");
    Site site = rig.online("box", echo.port());
    rig.awaitRelays("box", first, second);
    RigRelay usual = favourite(second);

    usual.stop();
    rig.own(rig.newWorker().open(route()));
    usual.start();
    rig.online(rig.anotherToken(site.name()), echo.port());
    rig.awaitRelays("box", first, second);
    Tunnels worker = rig.newWorker();
    rig.own(worker.open(route()));
    Rig.eventually().until(() -> rig.state("box").openTunnels() == 2);
    assertThat(List.of(first.openTunnels(), second.openTunnels())).containsExactly(1, 1);
    assertThat(rig.state("box").instances()).isEqualTo(2);

    assertThatThrownBy(() -> worker.open(route())).hasMessageContaining("has 2 tunnels open");
    assertServes(worker, route().forCancel());
    assertThat(usual.meter("refusals", "reason", "tunnel_limit")).isEqualTo(1);
    assertThat(usual.meter("bytes")).isPositive();
  }

  @Test
  void aPublisherGoesOnToAnotherRelayAndRemembersIt() throws Exception {
    StreamCatalog streams = new StreamCatalog(rig.database, rig.authority.fingerprint());
    streams.put(rig.developer, new StreamDefinition("reports", List.of("id"), null), false);
    Path key =
        Files.writeString(
            rig.folder.resolve("key"), streams.createKey(rig.developer, "reports").publishKey());
    Path state = rig.folder.resolve("state");
    Path rows = Files.writeString(rig.folder.resolve("rows"), "{\"id\": 1}\n");
    RigRelay second = rig.addRelay("second");
    try (Daemon publisher =
        Installed.agent("pipe", "--key-file", key, "--state", state, "--", "tail", "-f", rows)
            .start(rig.folder.resolve("log"))) {
      AtomicInteger next = new AtomicInteger(1);
      // The list comes with a reply.
      Rig.eventually()
          .pollInterval(Duration.ofMillis(300))
          .ignoreException(NoSuchFileException.class)
          .until(
              () -> {
                Files.writeString(
                    rows,
                    "{\"id\": 1, \"n\": " + next.incrementAndGet() + "}\n",
                    StandardOpenOption.APPEND);
                return Files.readString(state.resolve("relays.txt")).contains(" second");
              });
      first.stop();
      Files.writeString(rows, "{\"id\": 2}\n", StandardOpenOption.APPEND);
      Rig.eventually().until(() -> streams.show(rig.developer, "reports").rows() == 2);
      assertThat(publisher.log()).contains("Trying the one at " + second.settings.address());
    }
    Installed.agent("pipe", "--key-file", key, "--state", state)
        .input("{\"id\": 3}")
        .run()
        .succeeded();
    assertThat(streams.show(rig.developer, "reports").rows()).isEqualTo(3);
  }
}
