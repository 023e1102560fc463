package dev.culvert.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.CheckRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.v1.PublishHello;
import dev.culvert.proto.v1.PublishReply;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.PublishingGrpc;
import dev.culvert.relay.port.RelaySettings;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.store.streams.StreamDefinition;
import io.grpc.stub.BlockingClientCall;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** No box, publish key or downloader can take more than its share of a relay. */
class RelaySharesTest {
  @AutoClose
  private final Rig rig =
      new Rig(
          s ->
              new RelaySettings(
                  s.listen(),
                  s.address(),
                  64,
                  s.liveness(),
                  s.answerTimeout(),
                  Duration.ofHours(1)));

  @Test
  void aBoxCrowdsOutOnlyItsOwnConnections() {
    rig.online("other");
    Identity box = rig.enrolled(rig.register("box")).credentials().identity();
    for (int n = 0; n < 12; n++) {
      EnrollmentGrpc.newBlockingStub(rig.channel(box)).check(CheckRequest.getDefaultInstance());
    }
    Rig.eventually().until(() -> rig.first.meter("connections") <= 1 + 8);
    assertThat(rig.first.meter("refusals", "reason", "connections")).isPositive();
    assertThat(rig.first.meter("strangers")).isZero();
    assertThat(rig.first.meter("agents")).isEqualTo(1);
  }

  @Test
  void aPublishKeyHasFewConnections() throws Exception {
    StreamCatalog streams = new StreamCatalog(rig.database, rig.authority.fingerprint());
    streams.put(rig.developer, new StreamDefinition("reports", List.of("id"), null), false);
    PublishKey key = PublishKey.parse(streams.createKey(rig.developer, "reports").publishKey());
    PublishHello.Builder hello =
        PublishHello.newBuilder()
            .setProtocol(PublishKey.PROTOCOL)
            .setSecret(key.invitation().secret())
            .setStreamRid(key.streamRid());
    for (int run = 1; run <= 12; run++) {
      BlockingClientCall<PublishRequest, PublishReply> call =
          PublishingGrpc.newBlockingV2Stub(rig.channel(null)).publish();
      call.write(PublishRequest.newBuilder().setHello(hello.setRun(run)).build());
      assertThat(call.read().hasWelcome()).isTrue();
    }
    Rig.eventually().until(() -> rig.first.meter("connections") == 8);
    assertThat(rig.first.meter("refusals", "reason", "connections")).isEqualTo(4);
  }

  @Test
  void aSlowDownloaderYieldsASlotToAnotherAddress() throws Exception {
    // More than the sockets' buffers hold, so that a download that is not read stays open.
    int size = 24 << 20;
    Files.write(rig.folder.resolve("culvert-agent.tar.gz"), new byte[size]);
    SSLContext tls = NetworkFaults.trusting(rig.certify(new Peer.Relay()).authority());
    for (int slot = 0; slot < 16; slot++) {
      assertThat(status(download(tls, "127.0.0.1"))).endsWith("200");
    }
    assertThat(status(download(tls, "127.0.0.1"))).endsWith("503");

    InputStream other = download(tls, "127.0.0.2");
    assertThat(status(other)).endsWith("200");
    assertThat(other.transferTo(OutputStream.nullOutputStream())).isGreaterThan(size);
    assertThat(rig.first.meter("refusals", "reason", "download")).isEqualTo(1);
  }

  private InputStream download(SSLContext tls, String from) throws IOException {
    Socket socket =
        rig.own(
            tls.getSocketFactory()
                .createSocket(
                    InetAddress.getLoopbackAddress(), rig.port(), InetAddress.getByName(from), 0));
    socket
        .getOutputStream()
        .write("GET /culvert-agent.tar.gz HTTP/1.1\r\nHost: relay\r\n\r\n".getBytes(UTF_8));
    return socket.getInputStream();
  }

  private static String status(InputStream reply) throws IOException {
    return new String(reply.readNBytes("HTTP/1.1 200".length()), UTF_8);
  }
}
