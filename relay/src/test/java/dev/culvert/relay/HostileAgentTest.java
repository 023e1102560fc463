package dev.culvert.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.trust.Tls;
import dev.culvert.proto.tunnel.TlsConnection;
import dev.culvert.proto.tunnel.Tunnel;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.TcpDialer;
import dev.culvert.proto.wire.Timers;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A box is outside the platform's control, so a worker must survive whatever it sends. */
class HostileAgentTest {
  @AutoClose private static Rig rig;
  private static SSLContext relay;

  @AutoClose("shutdownNow")
  private final ScheduledExecutorService timer = Timers.named("test");

  @BeforeAll
  static void start() throws Exception {
    rig = new Rig();
    relay = NetworkFaults.presenting(rig.certify(new Peer.Relay()));
  }

  private static byte[] frame(int type, int length, byte[] body) {
    return ByteBuffer.allocate(4 + body.length).putInt(type << 24 | length).put(body).array();
  }

  private static byte[] zstd(byte[] bytes) {
    byte[] packed = Zstd.compress(bytes);
    return frame(2, packed.length, packed);
  }

  /** What a worker reads when these frames come in TLS records of one byte each. */
  private byte[] receive(byte[]... frames) throws Exception {
    Listener.Conversation sender =
        socket -> {
          ((SSLSocket) socket)
              .setHandshakeApplicationProtocolSelector((tls, offered) -> Tls.TUNNEL);
          socket.getInputStream().readNBytes(Tunnel.TICKET_BYTES);
          for (byte each : Bytes.concat(frames)) {
            socket.getOutputStream().write(each);
          }
        };
    try (Listener other =
        new Listener(
            relay
                .getServerSocketFactory()
                .createServerSocket(0, 1, InetAddress.getLoopbackAddress()),
            sender)) {
      HostPort address = Rig.local(other.port());
      Duration limit = Duration.ofMinutes(1);
      TlsConnection connection =
          TlsConnection.open(
              TcpDialer.connect(address, limit), rig.access().tunnelTls(null), address, limit);
      try (Tunnel tunnel =
          Tunnel.join(
              connection,
              ByteString.copyFrom(new byte[Tunnel.TICKET_BYTES]),
              Liveness.DEFAULT,
              timer)) {
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        byte[] buffer = new byte[1000];
        for (int count; (count = tunnel.read(buffer, 0, buffer.length, 0)) >= 0; ) {
          received.write(buffer, 0, count);
        }
        return received.toByteArray();
      }
    }
  }

  @Test
  void framesMayBeEmptyAndSplitAnywhere() throws Exception {
    byte[] none = {};
    assertThat(
            receive(
                frame(1, 2, new byte[] {1, 2}),
                frame(1, 0, none),
                frame(5, 0, none),
                zstd(none),
                zstd(new byte[] {3}),
                frame(3, 0, none)))
        .containsExactly(1, 2, 3);
  }

  @Test
  void aBadFrameBreaksTheTunnel() {
    assertThatThrownBy(() -> receive(frame(9, 0, new byte[0])))
        .hasMessageContaining("unknown type");
    assertThatThrownBy(() -> receive(frame(2, 0xFF_FFFF, new byte[0])))
        .hasMessageContaining("too great a length");
    assertThatThrownBy(() -> receive(frame(2, 3, new byte[3]))).hasMessageContaining("damaged");
    assertThatThrownBy(() -> receive(zstd(new byte[10 << 20]))).hasMessageContaining("too large");
  }

  @Test
  void aPoliteEndOfTlsIsNoCleanEndOfTheTunnel() {
    assertThatThrownBy(() -> receive(frame(1, 1, new byte[1]))).isInstanceOf(SocketException.class);
  }
}
