package dev.culvert.bench.tunnel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.culvert.proto.wire.TcpDialer;
import dev.culvert.relay.Listener;
import dev.culvert.relay.Rig;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A site's uplink, as a TCP proxy: it delays each direction, and may have a rate that all its
 * connections share through one short queue. It loses no packet.
 */
final class SlowLink implements AutoCloseable {
  private static final int IN_FLIGHT_BYTES = 32 << 20;
  private static final long QUEUE_NANOS = MILLISECONDS.toNanos(20);

  private final long delayNanos;
  private final double nanosPerByte;
  private final Listener listener;

  private record Chunk(ByteBuf bytes, long due) {}

  /** A rate of infinity is no limit. */
  SlowLink(int targetPort, Duration roundTrip, double bitsPerSecond) throws IOException {
    delayNanos = roundTrip.toNanos() / 2;
    nanosPerByte = 8e9 / bitsPerSecond;
    ServerSocketChannel channel = ServerSocketChannel.open();
    if (nanosPerByte > 0) {
      channel.setOption(StandardSocketOptions.SO_RCVBUF, 64 * 1024);
    }
    channel.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    AtomicLong upFreeAt = new AtomicLong(System.nanoTime());
    AtomicLong downFreeAt = new AtomicLong(System.nanoTime());
    listener =
        new Listener(
            channel.socket(),
            site -> {
              try (SocketChannel target =
                  TcpDialer.connect(Rig.local(targetPort), Duration.ofSeconds(10))) {
                Listener.spawn(() -> carry(site.getChannel(), target, upFreeAt));
                carry(target, site.getChannel(), downFreeAt).get();
              }
            });
  }

  private Future<Void> carry(SocketChannel from, SocketChannel to, AtomicLong freeAt)
      throws InterruptedException {
    BlockingQueue<Chunk> inFlight = new LinkedBlockingQueue<>();
    Semaphore room = new Semaphore(IN_FLIGHT_BYTES);
    Future<Void> delivery = Listener.spawn(() -> deliver(inFlight, room, to));
    int most = nanosPerByte > 0 ? 8 * 1024 : 256 * 1024;
    for (int count = 1; count > 0; ) {
      ByteBuf bytes = PooledByteBufAllocator.DEFAULT.directBuffer(most);
      try {
        count = Math.max(0, bytes.writeBytes(from, most));
      } catch (IOException e) {
        count = 0;
      }
      room.acquire(count);
      long sending = (long) (count * nanosPerByte);
      long sent = freeAt.updateAndGet(free -> Math.max(free, System.nanoTime()) + sending);
      inFlight.add(new Chunk(bytes, sent + delayNanos));
      sleepUntil(sent - QUEUE_NANOS);
    }
    return delivery;
  }

  private static Void deliver(BlockingQueue<Chunk> inFlight, Semaphore room, SocketChannel to)
      throws InterruptedException {
    for (int count = 1; count > 0; room.release(count)) {
      Chunk chunk = inFlight.take();
      count = chunk.bytes().readableBytes();
      sleepUntil(chunk.due());
      try {
        if (count == 0) {
          to.shutdownOutput();
        }
        while (chunk.bytes().isReadable()) {
          chunk.bytes().readBytes(to, chunk.bytes().readableBytes());
        }
      } catch (IOException e) {
        TcpDialer.reset(to);
      } finally {
        chunk.bytes().release();
      }
    }
    return null;
  }

  private static void sleepUntil(long time) {
    while (time > System.nanoTime()) {
      LockSupport.parkNanos(time - System.nanoTime());
    }
  }

  int port() {
    return listener.port();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
