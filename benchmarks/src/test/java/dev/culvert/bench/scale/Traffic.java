package dev.culvert.bench.scale;

import dev.culvert.relay.Listener;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Tunnels that each read random bytes as fast as they come, until the relay goes. */
final class Traffic implements AutoCloseable {
  private static final int BLOCK = 64 * 1024;
  private static final int OPENING = 8;

  private final List<Socket> sockets = new ArrayList<>();
  private final AtomicLongArray read;
  private final AtomicInteger broken = new AtomicInteger();
  private volatile boolean stalled;

  Traffic(int tunnels, IntFunction<Socket> open) throws Exception {
    read = new AtomicLongArray(tunnels);
    ExecutorService threads = Executors.newFixedThreadPool(OPENING);
    List<Callable<Socket>> openings =
        IntStream.range(0, tunnels).<Callable<Socket>>mapToObj(n -> () -> open.apply(n)).toList();
    for (Future<Socket> opened : threads.invokeAll(openings)) {
      sockets.add(opened.get());
    }
    threads.shutdown();
  }

  /** A source that sends without end once it has been sent a byte. */
  static Listener source() throws IOException {
    byte[] noise = new byte[4 * BLOCK];
    new Random(1).nextBytes(noise);
    return new Listener(
        socket -> {
          socket.setSendBufferSize(BLOCK);
          boolean asked = socket.getInputStream().read() >= 0;
          while (asked) {
            socket.getOutputStream().write(noise);
          }
        });
  }

  void start() {
    CountDownLatch together = new CountDownLatch(1);
    for (int n = 0; n < sockets.size(); n++) {
      int number = n;
      Thread reader = new Thread(() -> readAll(number, together), "reader");
      reader.setDaemon(true);
      reader.start();
    }
    together.countDown();
  }

  private void readAll(int number, CountDownLatch go) {
    byte[] bytes = new byte[BLOCK];
    try {
      go.await();
      Socket socket = sockets.get(number);
      socket.getOutputStream().write(1);
      InputStream in = socket.getInputStream();
      while (!stalled) {
        int count = in.read(bytes);
        if (count < 0) {
          throw new EOFException();
        }
        read.addAndGet(number, count);
      }
    } catch (IOException | InterruptedException e) {
      broken.incrementAndGet();
    }
  }

  /** Stops reading, so that every buffer on the way fills. */
  void stall() {
    stalled = true;
  }

  /** The bytes that each tunnel has delivered so far. */
  long[] delivered() {
    return IntStream.range(0, read.length()).mapToLong(read::get).toArray();
  }

  int broken() {
    return broken.get();
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
