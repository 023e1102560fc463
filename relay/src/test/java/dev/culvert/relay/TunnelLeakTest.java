package dev.culvert.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.tunnel.TunnelRoute;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Worker, relay and agent are all in this JVM, so its counts cover the three of them. */
class TunnelLeakTest {
  private static final byte[] ROWS = "a row of a table\n".repeat(20_000).getBytes(UTF_8);

  @AutoClose private final Rig rig = new Rig();

  @Test
  void aThousandTunnelsSomeOfThemBrokenLeaveNothingBehind() throws Exception {
    Listener source = rig.own(new Listener(TunnelLeakTest::answer));
    int closedPort = Scratch.freePort();
    Site site = rig.online("box", source.port(), closedPort);
    TunnelRoute route = rig.route("box", Rig.local(source.port()));
    TunnelRoute nowhere = rig.route("box", Rig.local(closedPort));
    churn(route, nowhere, 40);
    Rig.eventually().until(() -> rig.openTunnels() == 0);
    long descriptors = descriptors();

    churn(route, nowhere, 1000);

    Rig.eventually()
        .untilAsserted(
            () -> {
              assertThat(rig.state("box").openTunnels()).isZero();
              assertThat(source.openConnections()).isZero();
              assertThat(descriptors()).isLessThanOrEqualTo(descriptors + 10);
              assertThat(UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory())
                  .isLessThan(64 * 1024);
              assertThat(Thread.getAllStackTraces().keySet())
                  .noneMatch(thread -> thread.getName().matches("tunnel-\\d.*"));
            });
    assertThat(Collections.frequency(site.events(), "close"))
        .isEqualTo(Collections.frequency(site.events(), "open"));
  }

  private void churn(TunnelRoute route, TunnelRoute nowhere, int count) {
    IntStream.range(0, count)
        .parallel()
        .forEach(
            n -> {
              if (n % 30 == 0) {
                assertThat(rig.refusal(nowhere).code()).isEqualTo(ErrorCode.SOURCE_UNREACHABLE);
                return;
              }
              try (Socket socket = rig.open(route)) {
                socket.getOutputStream().write(n % 30);
                switch (n % 30) {
                  case 10 ->
                      assertThatThrownBy(socket.getInputStream()::readAllBytes)
                          .isInstanceOf(SocketException.class);
                  case 20 -> assertThat(socket.getInputStream().read()).isEqualTo('a');
                  default -> assertThat(socket.getInputStream().readAllBytes()).hasSize(1000);
                }
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  private static void answer(Socket socket) throws IOException {
    int wish = socket.getInputStream().read();
    socket.setSoLinger(wish == 10, 0);
    socket.getOutputStream().write(ROWS, 0, 1000);
    while (wish == 20) {
      socket.getOutputStream().write(ROWS);
    }
  }

  private static long descriptors() throws IOException {
    try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      return open.count();
    }
  }
}
