package dev.culvert.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.TestAuthority;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

/** What a driver sees of a tunnel: every byte, a clean end, or an error. */
class TunnelBytesTest {
  @AutoClose private static Rig rig;
  private static Site site;
  private static FaultProxy wan;

  @BeforeAll
  static void start() {
    rig = new Rig();
    wan = rig.own(new FaultProxy(rig.port()));
    site = rig.online(Rig.via(rig.register("box"), Rig.local(wan.port())));
  }

  private static Socket open(Listener source) {
    site.allowList().allow(Rig.local(rig.own(source).port()));
    return rig.own(rig.open("box", source.port()));
  }

  private static byte[] text(int rows) {
    return IntStream.range(0, rows)
        .mapToObj(n -> n + "\twork order\treleased\n")
        .collect(Collectors.joining())
        .getBytes(UTF_8);
  }

  @Test
  void bytesOfEveryKindAndSizeArriveInOrder() throws Exception {
    Random random = new Random(7);
    ByteArrayOutputStream mixed = new ByteArrayOutputStream();
    for (int part = 0; part < 20; part++) {
      mixed.write(
          random.nextBoolean()
              ? text(random.nextInt(30_000))
              : Listener.noise(random.nextInt(600_000)));
    }
    byte[] sent = mixed.toByteArray();
    Socket socket = open(Listener.echo());
    Future<byte[]> received = Listener.spawn(socket.getInputStream()::readAllBytes);
    for (int done = 0, count; done < sent.length; done += count) {
      count = Math.min(sent.length - done, 1 + random.nextInt(1 << random.nextInt(20)));
      socket.getOutputStream().write(sent, done, count);
    }
    socket.shutdownOutput();
    assertThat(Arrays.mismatch(received.get(), sent)).isEqualTo(-1);
  }

  @Test
  void aSourceThatWritesAndClosesAtOnceLosesNothing() throws Exception {
    byte[] megabyte = Listener.noise(1 << 20);
    Listener source = new Listener(socket -> socket.getOutputStream().write(megabyte));
    Socket socket = open(source);
    Rig.eventually().until(() -> source.connections() == 1 && source.openConnections() == 0);
    assertThat(Arrays.mismatch(socket.getInputStream().readAllBytes(), megabyte)).isEqualTo(-1);
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void theWorkerMayCloseItsSendingSideFirst() throws Exception {
    Socket socket =
        open(
            new Listener(
                source ->
                    source
                        .getOutputStream()
                        .write(Listener.noise(source.getInputStream().readAllBytes().length))));
    socket.getOutputStream().write(new byte[1 << 20]);
    socket.shutdownOutput();
    assertThat(Arrays.mismatch(socket.getInputStream().readAllBytes(), Listener.noise(1 << 20)))
        .isEqualTo(-1);
  }

  @Test
  void whatIsWrittenJustBeforeClosingReachesTheSource() throws Exception {
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    Listener source =
        new Listener(
            socket -> heard.add(new String(socket.getInputStream().readAllBytes(), UTF_8)));
    for (int round = 0; round < 20; round++) {
      try (Socket socket = open(source)) {
        socket.getOutputStream().write(("cancel " + round).getBytes(UTF_8));
      }
      assertThat(heard.poll(60, SECONDS)).isEqualTo("cancel " + round);
    }
  }

  @Test
  void aResetByTheSourceIsAnErrorAfterItsLastWords() throws Exception {
    Socket socket =
        open(
            new Listener(
                source -> {
                  source.getInputStream().read();
                  source.getOutputStream().write("FATAL".getBytes(UTF_8));
                  source.setSoLinger(true, 0);
                }));
    socket.getOutputStream().write(1);
    assertThat(socket.getInputStream().readNBytes(5)).asString().isEqualTo("FATAL");
    for (int read = 0; read < 2; read++) {
      assertThatThrownBy(socket.getInputStream()::read)
          .isInstanceOf(SocketException.class)
          .hasMessageContaining("lost its connection to the source");
    }
  }

  @Test
  void aResetThatTheAgentMeetsWhileWritingIsNoCleanEnd() throws Exception {
    CompletableFuture<Socket> accepted = new CompletableFuture<>();
    AtomicLong wroteAt = new AtomicLong(Long.MAX_VALUE);
    byte[] block = Listener.noise(1 << 18);
    Listener source =
        new Listener(
            each -> {
              accepted.complete(each);
              while (true) {
                wroteAt.set(System.nanoTime());
                each.getOutputStream().write(block);
              }
            });
    Socket socket = open(source);
    Socket atSource = accepted.get(60, SECONDS);
    // Once all buffers are full the agent is not reading, so its write is what meets the reset.
    Rig.eventually().until(() -> wroteAt.get() < System.nanoTime() - SECONDS.toNanos(1));
    atSource.setSoLinger(true, 0);
    atSource.close();
    Rig.eventually().until(() -> source.openConnections() == 0);
    socket.getOutputStream().write(1);
    assertThatThrownBy(() -> socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
        .isInstanceOf(SocketException.class)
        .hasMessageContaining("lost its connection to the source");
  }

  @Test
  void aCutLinkIsAnErrorAtBothEnds() throws Exception {
    CompletableFuture<Throwable> atSource = new CompletableFuture<>();
    Socket socket =
        open(
            new Listener(
                source -> {
                  source.getOutputStream().write(Listener.noise(1_000_000));
                  source.getInputStream().read();
                  source.getOutputStream().write(1);
                  atSource.complete(Assertions.catchThrowable(source.getInputStream()::read));
                }));
    assertThat(socket.getInputStream().readNBytes(1_000_000)).hasSize(1_000_000);
    wan.cutAfter(500_000);
    socket.getOutputStream().write(1);
    try {

      assertThatThrownBy(socket.getInputStream()::read)
          .isInstanceOf(SocketException.class)
          .hasMessageContaining("broke");
      assertThat(atSource.get()).isInstanceOf(SocketException.class);
    } finally {
      wan.heal();
    }
  }

  @Test
  void aStalledReaderHoldsBackItsSourceAndNoOtherTunnel() throws Exception {
    byte[] block = Listener.noise(1_000_000);
    AtomicLong written = new AtomicLong();
    open(
        new Listener(
            source -> {
              for (; ; written.addAndGet(block.length)) {
                source.getOutputStream().write(block);
              }
            }));
    Socket second =
        open(
            new Listener(
                source -> {
                  for (int i = 0; i < 100; i++) {
                    source.getOutputStream().write(block);
                  }
                }));
    assertThat(second.getInputStream().transferTo(OutputStream.nullOutputStream()))
        .isEqualTo(100_000_000);
    AtomicLong before = new AtomicLong();
    Rig.eventually()
        .pollInterval(Duration.ofMillis(300))
        .until(() -> before.getAndSet(written.get()) == written.get());
    assertThat(written.get())
        .as("no more than the kernel's socket buffers hold")
        .isBetween(1L, 160_000_000L);
    assertThat(ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class))
        .allMatch(pool -> pool.getMemoryUsed() < 128 << 20);
  }

  @Test
  void aReadTimeoutLeavesTheTunnelUsable() throws Exception {
    Socket socket = open(Listener.echo());
    socket.setSoTimeout(20);
    assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
    socket.setSoTimeout(0);
    socket.getOutputStream().write(new byte[] {1, 2, 3});
    Rig.eventually().until(() -> socket.getInputStream().available() == 3);
    assertThat(socket.getInputStream().readNBytes(3)).containsExactly(1, 2, 3);
  }

  /** Repeated, since the source's own end races with the close. */
  @RepeatedTest(20)
  void closingWakesAWaitingReader() throws Exception {
    Socket socket = open(Listener.echo());
    Listener.assertEchoes(socket);
    InputStream in = socket.getInputStream();
    Future<Integer> reader = Listener.spawn(in::read);
    socket.close();
    assertThatThrownBy(reader::get).hasCauseInstanceOf(SocketException.class);
  }

  @Test
  void aDriverCanLayerItsOwnTls() throws Exception {
    TestAuthority.Identity server = TestAuthority.selfSigned("erp.plant");
    SSLContext trusting = NetworkFaults.trusting(server.certificate());
    Socket plain = open(NetworkFaults.tlsServer(server.serverContext()));
    try (Socket secured =
        trusting.getSocketFactory().createSocket(plain, "erp.plant", 5432, true)) {
      Listener.assertEchoes(secured);
    }
    assertThat(plain.isClosed()).isTrue();
  }

  @Test
  void textCrossesTheLinkCompressedAndNoiseAtItsOwnSize() throws Exception {
    for (byte[] bytes : List.of(text(40_000), Listener.noise(1_000_000))) {
      long before = wan.carried();
      Socket socket = open(new Listener(source -> source.getOutputStream().write(bytes)));
      assertThat(Arrays.mismatch(socket.getInputStream().readAllBytes(), bytes)).isEqualTo(-1);
      double share = (wan.carried() - before) / (double) bytes.length;
      assertThat(share)
          .isBetween(bytes.length == 1_000_000 ? 1.0 : 0.0, bytes.length == 1_000_000 ? 1.02 : 0.9);
      socket.close();
    }
  }
}
