package dev.culvert.testing;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The system's PgBouncer, in front of one database of a server. */
public final class PgBouncer implements AutoCloseable {
  private final int port = Scratch.freePort();
  private final Daemon daemon;

  /** A setting is written {@code name = value}. */
  public PgBouncer(DatabaseServer server, String database, String... settings) throws IOException {
    Path home = PostgresServer.ownedFolder();
    Path users = home.resolve("users");
    Files.writeString(users, "\"%s\" \"%s\"\n".formatted(USER, PASSWORD.replace("\"", "\"\"")));
    Path file = home.resolve("pgbouncer.ini");
    Files.writeString(
        file,
        """
        [databases]
        %s = host=127.0.0.1 port=%s
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %s
        unix_socket_dir =
        auth_type = scram-sha-256
        auth_file = %s
        %s
        """
            .formatted(database, server.port(), port, users, String.join("\n", settings)));
    daemon = PostgresServer.asOwner("/usr/sbin/pgbouncer", file).start(home.resolve("log"));
    Program probe = Program.of(PostgresServer.program("pg_isready"), "-h", "127.0.0.1", "-p", port);
    daemon.awaitReady(() -> probe.run().exit() == 0);
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    daemon.kill();
  }
}
