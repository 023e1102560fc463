package dev.culvert.proto.wire;

import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TcpDialerTest {
  @Test
  void theKernelGivesUpOnAVanishedHostWithinAMinute() throws IOException {
    try (ServerSocket host = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        SocketChannel channel =
            TcpDialer.connect(
                new HostPort("127.0.0.1", host.getLocalPort()), Duration.ofMinutes(1))) {
      int probing = channel.getOption(TCP_KEEPCOUNT) * channel.getOption(TCP_KEEPINTERVAL);

      assertThat(channel.getOption(SO_KEEPALIVE)).isTrue();
      assertThat(channel.getOption(TCP_KEEPIDLE) + probing).isLessThanOrEqualTo(60);
    }
  }
}
