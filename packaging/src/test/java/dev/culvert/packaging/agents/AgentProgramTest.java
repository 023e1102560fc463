package dev.culvert.packaging.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.relay.Listener;
import dev.culvert.relay.NetworkFaults;
import dev.culvert.relay.Rig;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.tunnel.TunnelRoute;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The built {@code culvert-agent}. Its names come from a hosts file, so no DNS server is asked. */
class AgentProgramTest {
  @AutoClose private static Rig rig;

  private final Path folder = Scratch.folder("box");
  private final Path home = folder.resolve("agent home");
  private final Path hosts = folder.resolve("hosts");

  @BeforeAll
  static void start() {
    rig = new Rig();
  }

  private Program agent(Object... words) {
    return Installed.agent(words, "--home", home).env("JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts);
  }

  private static ServerSocket at(String address, int port) throws IOException {
    return new ServerSocket(port, 50, InetAddress.getByName(address));
  }

  @Test
  void eachDialLooksUpTheRelayAndTheSourceAnew() throws Exception {
    int relayPort = Scratch.freePort();
    HostPort source = new HostPort("erp.plant.test", Scratch.freePort());
    Listener oldWay =
        rig.own(
            new Listener(
                at("127.0.0.2", relayPort), socket -> NetworkFaults.forward(socket, rig.port())));
    Listener newWay =
        rig.own(
            new Listener(
                at("127.0.0.3", relayPort), socket -> NetworkFaults.forward(socket, rig.port())));
    for (int last : List.of(2, 3)) {
      rig.own(
          new Listener(
              at("127.0.0." + last, source.port()),
              socket -> socket.getOutputStream().write(last)));
    }
    Files.writeString(hosts, "127.0.0.2 relay.test erp.plant.test\n");
    Invitation token = Rig.via(rig.register("moving"), new HostPort("relay.test", relayPort));
    agent("enroll", "--allow", "ERP.Plant.TEST:" + source.port())
        .input("\uFEFF" + token.encode() + "\r\n")
        .run()
        .succeeded();
    Daemon daemon = rig.own(agent("run").start(folder.resolve("log")));
    rig.awaitInstances("moving", 1);
    try (Socket socket = rig.open(rig.route("moving", source))) {
      assertThat(socket.getInputStream().read()).isEqualTo(2);
    }

    Files.writeString(hosts, "127.0.0.3 relay.test erp.plant.test\n");
    oldWay.close();
    Rig.eventually()
        .until(() -> daemon.log().split("Online as").length == 3 && newWay.connections() > 0);
    try (Socket socket =
        Rig.eventually()
            .ignoreExceptions()
            .until(() -> rig.open(rig.route("moving", source)), opened -> true)) {
      assertThat(socket.getInputStream().read()).isEqualTo(3);
    }

    Files.writeString(hosts, "");
    daemon.close();
    // Else the relay's listed address would serve in place of the name.
    Files.delete(home.resolve("relays.txt"));
    Outcome doctor = agent("doctor", "--json").run();
    assertThat(doctor.exit()).isEqualTo(1);
    assertThat(Client.parse(doctor.out()).path("checks"))
        .filteredOn(check -> !check.path("ok").asBoolean())
        .map(check -> check.path("name").asText())
        .containsExactly("dns", "target " + source);
    assertThat(daemon.log()).doesNotContain(token.secret(), token.encode(), "\tat ");
  }

  @Test
  void theImagesHealthCheckDialsNoSource() throws Exception {
    Listener source = rig.own(Listener.echo());
    Files.writeString(hosts, "");
    agent("enroll", "--allow", "127.0.0.1:" + source.port())
        .input(rig.register("checked").encode())
        .run()
        .succeeded();
    String check =
        Files.readString(Path.of("docker/culvert-agent.Dockerfile"))
            .replaceFirst("(?s).*HEALTHCHECK [^\\[]*(\\[.*?]).*", "$1");
    List<String> words = Client.parse(check).valueStream().skip(1).map(it -> it.asText()).toList();

    assertThat(agent(words).run().succeeded()).contains("revocation").doesNotContain("target");
    assertThat(source.connections()).isZero();
  }

  @Test
  void aSiteWithOnlyAProxyEnrolsRunsAndDrainsOnSigterm() throws Exception {
    HostPort relay = new HostPort("relay.test", 443);
    Listener proxy = rig.own(NetworkFaults.webProxy(relay, rig.port()));
    Listener echo = rig.own(Listener.echo());
    Files.writeString(hosts, "");
    Path login =
        Files.writeString(folder.resolve("login"), "\uFEFF" + NetworkFaults.LOGIN + "\r\n");
    agent("enroll", "--allow", Rig.local(echo.port()), "--proxy-login-file", login)
        .env("HTTPS_PROXY", "http://127.0.0.1:" + proxy.port())
        .input(Rig.via(rig.register("proxied"), relay).encode())
        .run()
        .succeeded();
    Daemon daemon = rig.own(agent("run").start(folder.resolve("log")));
    rig.awaitInstances("proxied", 1);
    assertThat(agent("doctor").run().succeeded())
        .contains("proxy: http://127.0.0.1:" + proxy.port());
    assertThat(agent("run").run().err()).contains("already running");

    TunnelRoute route = rig.route("proxied", Rig.local(echo.port()));
    try (Socket socket = rig.open(route)) {
      daemon.signal("TERM");
      Rig.eventually().untilAsserted(() -> rig.refusal(route));
      Listener.assertEchoes(socket);
    }
    assertThat(daemon.process().waitFor()).isEqualTo(143);
    assertThat(Files.readAllLines(home.resolve("audit.jsonl")))
        .last()
        .asString()
        .contains("\"close\"")
        .doesNotContain("reason");
    assertThat(Files.getPosixFilePermissions(home.resolve("identity.pem")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(agent("proxy", "--none", "--json").run().succeeded())
        .isEqualToIgnoringWhitespace("{\"proxy\":null}");
  }

  @Test
  void mistakesAreExplainedAndChangeNothing() {
    String token = rig.register("mistaken").encode();
    assertFails(
        agent("enroll", "--json").input(token.substring(0, 90)), 1, "UNAUTHENTICATED", "cut short");
    assertFails(
        agent("enroll", "--json", "--allow", "erp.plant").input(token),
        2,
        "INVALID_ARGUMENT",
        "is not HOST:PORT");
    assertFails(agent("allow", "--json", "erp.plant:1433"), 1, "NOT_FOUND", "No agent is enrolled");
    assertThat(agent("enroll", token).run().err())
        .contains("never an argument")
        .doesNotContain(token);
    assertThat(home).doesNotExist();
  }

  private static void assertFails(Program program, int exit, String code, String message) {
    Outcome outcome = program.run();
    assertThat(outcome.exit()).isEqualTo(exit);
    assertThat(Client.parse(outcome.out()).at("/error/code").asText()).isEqualTo(code);
    assertThat(Client.parse(outcome.out()).at("/error/message").asText()).contains(message);
  }
}
