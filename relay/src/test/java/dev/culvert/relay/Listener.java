package dev.culvert.relay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP server on loopback that stands for a source, with a thread for each connection. */
public final class Listener implements AutoCloseable {
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connections = new AtomicInteger();

  public interface Conversation {
    void hold(Socket socket) throws Exception;
  }

  public Listener(Conversation conversation) throws IOException {
    this(new ServerSocket(0, 512, InetAddress.getLoopbackAddress()), conversation);
  }

  public Listener(ServerSocket listener, Conversation conversation) {
    this.listener = listener;
    spawn(
        () -> {
          while (true) {
            Socket socket = listener.accept();
            connections.incrementAndGet();
            sockets.add(socket);
            spawn(
                () -> {
                  try (socket) {
                    socket.setTcpNoDelay(true);
                    conversation.hold(socket);
                  } finally {
                    sockets.remove(socket);
                  }
                  return null;
                });
          }
        });
  }

  public static Listener echo() throws IOException {
    return new Listener(socket -> socket.getInputStream().transferTo(socket.getOutputStream()));
  }

  /** Fails unless a byte comes back through a socket that leads to {@link #echo}. */
  public static void assertEchoes(Socket socket) throws IOException {
    socket.getOutputStream().write(42);
    assertThat(socket.getInputStream().read()).isEqualTo(42);
  }

  public static byte[] noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  public static <T> Future<T> spawn(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "listener");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  public int port() {
    return listener.getLocalPort();
  }

  public int connections() {
    return connections.get();
  }

  int openConnections() {
    return sockets.size();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
