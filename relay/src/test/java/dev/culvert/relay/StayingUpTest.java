package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.wire.Liveness;
import dev.culvert.relay.port.RelaySettings;
import dev.culvert.server.agents.AgentState;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.FaultProxy;
import dev.culvert.worker.tunnel.TunnelRoute;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Links that die, relays that restart and boxes that stop. */
class StayingUpTest {
  private static final Liveness QUICK = new Liveness(Duration.ofMillis(200), Duration.ofSeconds(3));

  @AutoClose private final Listener echo = Listener.echo();
  @AutoClose private Rig rig;

  StayingUpTest() throws IOException {}

  @Test
  void aStandbyServesWhenABoxsPacketsAreDropped() throws Exception {
    rig =
        new Rig(
            s ->
                new RelaySettings(
                    s.listen(),
                    s.address(),
                    64,
                    s.liveness(),
                    Duration.ofSeconds(2),
                    s.strangerTimeout()));
    FaultProxy wan = rig.own(new FaultProxy(rig.port()));
    Site standby = rig.online("pair", echo.port());
    Site first = rig.online(Rig.via(rig.anotherToken("pair"), Rig.local(wan.port())), echo.port());
    Listener.assertEchoes(rig.own(rig.open("pair", echo.port())));
    assertThat(first.events()).containsExactly("open");

    wan.stall();
    Listener.assertEchoes(rig.own(rig.open("pair", echo.port())));
    Listener.assertEchoes(rig.own(rig.open("pair", echo.port())));
    assertThat(standby.events()).containsExactly("open", "open");
  }

  @Test
  void anIdleTunnelIsKeptOpenAndASilentLinkIsNoticedAtBothEnds() throws Exception {
    rig =
        new Rig(
            s ->
                new RelaySettings(
                    s.listen(), s.address(), 64, QUICK, s.answerTimeout(), s.strangerTimeout()));
    FaultProxy wan = rig.own(new FaultProxy(rig.port()));
    Site site = rig.enrolled(Rig.via(rig.register("box"), Rig.local(wan.port())), echo.port());
    site.liveness = QUICK;
    site.start();
    rig.awaitInstances("box", 1);
    Socket socket = rig.own(rig.open("box", echo.port()));
    socket.setSoTimeout((int) QUICK.silenceLimit().toMillis() + 500);
    assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
    socket.setSoTimeout(0);
    Listener.assertEchoes(socket);

    int dials = wan.connections();
    wan.stall();
    assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketException.class);
    Rig.eventually().until(() -> rig.state("box").status() == AgentState.Status.OFFLINE);
    Rig.eventually().until(() -> echo.openConnections() == 0 && wan.connections() > dials);
    assertThat(rig.state("box").lastSeenAt()).isNotNull();
    wan.heal();
    rig.awaitInstances("box", 1);
  }

  @Test
  void twoHundredAgentsReturnSpreadOutAfterARestart() throws Exception {
    rig = new Rig();
    List<Site> sites =
        IntStream.range(0, 200).mapToObj(n -> rig.enrolled(rig.register("box-" + n))).toList();
    sites.forEach(site -> site.pauseDivisor = 1);
    sites.forEach(Site::start);
    Callable<Long> online =
        () ->
            rig.agents().list(rig.developer).stream()
                .filter(agent -> agent.instances() == 1)
                .count();
    Rig.eventually().pollInterval(Duration.ofMillis(200)).until(online, count -> count == 200);
    sites.forEach(site -> site.pauses.clear());
    rig.stopRelay();
    rig.startRelay();
    Set<Long> seen = new HashSet<>();
    Rig.eventually()
        .pollInterval(Duration.ofMillis(200))
        .until(online, count -> seen.add(count) && count == 200);
    assertThat(seen).as("the counts that half-second reports gave").hasSizeGreaterThan(3);

    // A slow machine spreads the arrivals by itself, but has no say in the pauses that were chosen.
    assertThat(
            sites.stream()
                .collect(groupingBy(site -> site.pauses.get(0).toMillis() / 500, counting()))
                .values())
        .as("how many agents first paused in each half-second")
        .hasSizeGreaterThan(4)
        .allMatch(agents -> agents < 100);
  }

  @Test
  void aStoppingAgentFinishesItsTunnelsAndTakesNoMore() throws Exception {
    rig = new Rig();
    Site site = rig.enrolled(rig.register("box"), echo.port());
    site.drainLimit = Duration.ofMinutes(2);
    site.start();
    rig.awaitInstances("box", 1);
    TunnelRoute route = rig.route("box", Rig.local(echo.port()));
    Socket socket = rig.open(route);
    Future<?> stopping = Listener.spawn(Executors.callable(site::close));
    Rig.eventually()
        .untilAsserted(
            () -> assertThat(rig.refusal(route).code()).isEqualTo(ErrorCode.AGENT_OFFLINE));
    Listener.assertEchoes(socket);
    assertThat(stopping.isDone()).isFalse();
    socket.close();
    stopping.get(60, SECONDS);
    rig.awaitInstances("box", 0);
  }

  @Test
  void aTunnelThatOutlastsTheDrainIsBrokenAndNotEnded() throws Exception {
    rig = new Rig();
    Site site = rig.online("box", echo.port());
    Socket socket = rig.own(rig.open("box", echo.port()));
    Listener.assertEchoes(socket);
    site.close();
    assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketException.class);
    assertThat(site.audit().get(1).path("reason").asText()).isEqualTo("The agent was stopped");
  }
}
