package dev.culvert.packaging.backup;

import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A source of stock moves whose URL is the same on every machine, since a stored password is bound
 * to it. Its name leads to a loopback address of its own, so its port is free.
 */
final class Erp implements AutoCloseable {
  static final String HOST = "erp.example";
  static final int PORT = 7654;
  static final String URL = "jdbc:postgresql://" + HOST + ":" + PORT + "/erp";

  private final PostgresServer server = PostgresServer.shared();
  private final FaultProxy lan = new FaultProxy(server.port());
  private final Path hosts = Scratch.folder("erp").resolve("hosts");
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener;

  /** It has enough rows for a dataset to get a key index. Each of three items has 3,000 on hand. */
  Erp() throws IOException {
    server.sql("postgres", "DROP DATABASE IF EXISTS erp WITH (FORCE); CREATE DATABASE erp");
    sql(
        """
        CREATE TABLE move AS
        SELECT id, (ARRAY['bolt', 'nut', '垫圈'])[id % 3 + 1] AS item, 1 AS qty,
               timestamp '2026-01-01' + id / 9000 * interval '1 day' AS updated_at
        FROM generate_series(1, 9000) AS id
        """);
    ThreadLocalRandom random = ThreadLocalRandom.current();
    String address = "127.%d.%d.1".formatted(random.nextInt(1, 255), random.nextInt(255));
    Files.writeString(hosts, address + " " + HOST + "\n");
    listener = new ServerSocket(PORT, 50, InetAddress.getByName(address));
    inBackground(this::accept);
  }

  /** The flag with which an agent finds it. */
  String javaOption() {
    return "-Djdk.net.hosts.file=" + hosts;
  }

  void setQuantity(int id, int quantity) {
    sql(
        "UPDATE move SET qty = %d, updated_at = (SELECT max(updated_at) + '1 day' FROM move) WHERE id = %d"
            .formatted(quantity, id));
  }

  String sql(String script) {
    return server.sql("erp", script);
  }

  FaultProxy lan() {
    return lan;
  }

  private Object accept() throws IOException {
    while (true) {
      Socket agent = listener.accept();
      Socket source = new Socket(InetAddress.getLoopbackAddress(), lan.port());
      inBackground(() -> copy(agent, source));
      inBackground(() -> copy(source, agent));
    }
  }

  private static long copy(Socket from, Socket to) throws IOException {
    try (to) {
      return from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  /** Each task ends when its socket is closed. */
  private void inBackground(Callable<Object> task) {
    var unused = threads.submit(task);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    lan.close();
    threads.shutdown();
  }
}
