package dev.culvert.relay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.v1.AgentHello;
import dev.culvert.proto.v1.AgentMessage;
import dev.culvert.proto.v1.CheckRequest;
import dev.culvert.proto.v1.ControlGrpc;
import dev.culvert.proto.v1.EnrollRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.v1.RegistryGrpc;
import dev.culvert.proto.v1.RelayKey;
import dev.culvert.proto.v1.RelayMessage;
import dev.culvert.relay.port.RelaySettings;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the relay's open port does with connections that have no business there. */
class StrangersTest {
  @AutoClose private final Listener echo = Listener.echo();
  @AutoClose private Rig rig;

  StrangersTest() throws IOException {}

  private Socket knock() throws IOException {
    return rig.own(new Socket(InetAddress.getLoopbackAddress(), rig.port()));
  }

  /** Reads until the relay hangs up, by a reset or otherwise. */
  private static void awaitHangUp(Socket socket, byte[] sending) throws IOException {
    socket.setSoTimeout(60_000);
    try {
      socket.getOutputStream().write(sending);
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (SocketException | SSLException reset) {
      socket.close();
    }
  }

  private Socket speak(String protocol) throws Exception {
    SSLContext context = NetworkFaults.trusting(rig.certify(new Peer.Relay()).authority());
    SSLSocket socket =
        (SSLSocket) context.getSocketFactory().createSocket(knock(), "relay", rig.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {protocol});
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  private void startWithStrangerTimeout(Duration timeout) {
    rig =
        new Rig(
            s ->
                new RelaySettings(
                    s.listen(), s.address(), 64, s.liveness(), s.answerTimeout(), timeout));
  }

  @Test
  void garbageAndFloodsAreDroppedAndAgentsGoOn() throws Exception {
    startWithStrangerTimeout(Duration.ofHours(1));
    rig.online("box", echo.port());
    Socket tunnel = rig.own(rig.open("box", echo.port()));
    awaitHangUp(knock(), "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
    for (String protocol : List.of(Tls.GRPC, Tls.TUNNEL, Tls.DOWNLOAD)) {
      awaitHangUp(speak(protocol), Listener.noise(1 << 20));
    }
    EnrollRequest huge = EnrollRequest.newBuilder().setSecret("x".repeat(5 << 20)).build();
    assertThatThrownBy(() -> EnrollmentGrpc.newBlockingStub(rig.channel(null)).enroll(huge))
        .hasMessageContaining("UNAVAILABLE");

    Socket oldest = knock();
    for (int idle = 0; idle < 600; idle++) {
      knock();
    }
    awaitHangUp(oldest, new byte[0]);
    Listener.assertEchoes(tunnel);
    rig.online("newcomer", echo.port());
    Listener.assertEchoes(rig.own(rig.open("newcomer", echo.port())));
  }

  @Test
  void anIdleStrangerIsDroppedButNotAnIdleTunnel() throws Exception {
    startWithStrangerTimeout(Duration.ofSeconds(4));
    rig.online("box", echo.port());
    Socket tunnel = rig.own(rig.open("box", echo.port()));
    for (Socket idle : List.of(knock(), speak(Tls.GRPC), speak(Tls.TUNNEL), speak(Tls.DOWNLOAD))) {
      awaitHangUp(idle, new byte[0]);
    }
    Listener.assertEchoes(tunnel);
  }

  @Test
  void thePortOffersThePackageAndNothingElseOfTheServer() throws Exception {
    rig = new Rig();
    byte[] archive = Listener.noise(700_000);
    Files.write(rig.folder.resolve("culvert-agent.tar.gz"), archive);
    assertThat(get("/culvert-agent.tar.gz"))
        .startsWith("HTTP/1.1 200")
        .endsWith(new String(archive, ISO_8859_1));
    assertThat(get("/authority.pem")).startsWith("HTTP/1.1 404");
    assertThatThrownBy(
            () ->
                RegistryGrpc.newBlockingStub(rig.channel(null))
                    .certifyRelay(RelayKey.getDefaultInstance()))
        .hasMessageContaining("UNIMPLEMENTED");
  }

  private String get(String path) throws Exception {
    Socket socket = speak(Tls.DOWNLOAD);
    socket
        .getOutputStream()
        .write(("GET " + path + " HTTP/1.1\r\nHost: relay\r\n\r\n").getBytes(UTF_8));
    return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
  }

  @Test
  void aControlChannelNeedsABoxAndAKnownProtocolVersion() throws Exception {
    rig = new Rig();
    Identity box = rig.enrolled(rig.register("box")).credentials().identity();
    assertThatThrownBy(() -> hello(rig.channel(box), 2))
        .hasMessageContaining("speaks protocol 2, and the relay accepts 1 to 1");
    assertThatThrownBy(() -> hello(rig.channel(null), 1))
        .hasMessageContaining("needs an agent's certificate");
    assertThat(hello(rig.channel(box), 1).getWelcome().getAgentName()).isEqualTo("box");
  }

  @Test
  void aCompressedCallIsNotUnpacked() {
    rig = new Rig();
    EnrollRequest huge = EnrollRequest.newBuilder().setSecret("x".repeat(5 << 20)).build();
    assertThatThrownBy(
            () ->
                EnrollmentGrpc.newBlockingStub(rig.channel(null))
                    .withCompression("gzip")
                    .enroll(huge))
        .hasMessageContaining("UNIMPLEMENTED");
  }

  @Test
  void aSitesConnectionHasFewCallsAtOnce() throws Exception {
    startWithStrangerTimeout(Duration.ofHours(1));
    ManagedChannel channel =
        rig.channel(rig.enrolled(rig.register("box")).credentials().identity());
    BlockingQueue<Status> ends = new LinkedBlockingQueue<>();
    List<ClientCall<AgentMessage, RelayMessage>> calls =
        Stream.generate(() -> channel.newCall(ControlGrpc.getConnectMethod(), CallOptions.DEFAULT))
            .limit(9)
            .toList();
    for (var call : calls) {
      call.start(
          new ClientCall.Listener<>() {
            @Override
            public void onClose(Status status, Metadata trailers) {
              ends.add(status);
            }
          },
          new Metadata());
    }
    assertThat(ends.poll(60, TimeUnit.SECONDS)).asString().contains("8 calls open at once");
    calls.forEach(call -> call.cancel("done", null));
    var enrollment = EnrollmentGrpc.newBlockingStub(channel);
    for (int inTurn = 0; inTurn < 10; inTurn++) {
      Rig.eventually()
          .ignoreExceptions()
          .until(
              () ->
                  enrollment.check(CheckRequest.getDefaultInstance()).getAgentName().equals("box"));
    }
  }

  @Test
  void aRevokedBoxDoesNotKeepItsConnection() throws Exception {
    startWithStrangerTimeout(Duration.ofSeconds(4));
    ManagedChannel channel =
        rig.channel(rig.enrolled(rig.register("box")).credentials().identity());
    assertThat(hello(channel, 1).hasWelcome()).isTrue();
    rig.revoke("box");
    Rig.eventually().until(() -> channel.getState(false) != ConnectivityState.READY);
  }

  private RelayMessage hello(ManagedChannel channel, int version) throws Exception {
    var call = ControlGrpc.newBlockingV2Stub(channel).connect();
    call.write(
        AgentMessage.newBuilder()
            .setHello(AgentHello.newBuilder().setProtocolVersion(version))
            .build());
    return call.read();
  }
}
