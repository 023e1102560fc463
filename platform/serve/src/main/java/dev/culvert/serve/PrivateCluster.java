package dev.culvert.serve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.secrets.BearerSecrets;
import dev.culvert.store.secrets.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The PostgreSQL cluster that {@code serve} runs for itself, on a free port behind a password. */
public final class PrivateCluster implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PrivateCluster.class);

  /** PostgreSQL refuses to run as root, so root gives it to the user that its packages create. */
  private static final String USER_FOR_ROOT = "postgres";

  public static final String FOLDER_NAME = "postgres";
  public static final String PASSWORD_FILE = "postgres.password";

  /**
   * The cluster's folder as its programs see it. It is handed to them open, so it may lie below a
   * folder that their user cannot enter, such as root's home.
   */
  private static final String FOLDER = "/proc/self/fd/9";

  /** In {@code postmaster.pid}, from 0. */
  private static final int PORT_LINE = 3;

  private static final String RUN = "exec 9<\"$0\" && exec \"$@\"";

  /** Asks for a fast shutdown when standard input closes, which it does however serve ends. */
  private static final String RUN_WHILE_WE_LIVE =
      "exec 8<&0; ( (read -r _ <&8; kill -INT $$) 2>/dev/null & ); exec 8<&- </dev/null; " + RUN;

  private static final List<String> SETTINGS =
      List.of(
          "--listen_addresses=127.0.0.1",
          "--unix_socket_directories=",
          "--shared_buffers=256MB",
          "--work_mem=32MB",
          "--max_wal_size=4GB",
          "--random_page_cost=1.1",
          "--jit=off",
          // Statements and error details hold users' data.
          "--log_min_error_statement=panic",
          "--log_error_verbosity=terse",
          "--log_checkpoints=off");

  /**
   * The way into a running private cluster.
   *
   * @param programs the folder of its version's programs
   */
  public record Access(Path programs, int port, String password) {
    public String url() {
      return "jdbc:postgresql://127.0.0.1:%s/postgres?sslmode=disable&user=culvert&password=%s"
          .formatted(port, password);
    }

    /** One of PostgreSQL's clients, which none of the user's PG variables can lead elsewhere. */
    public ProcessBuilder client(String program, String... arguments) {
      List<String> words = new ArrayList<>(List.of(programs.resolve(program).toString()));
      words.add("--dbname=postgresql://culvert@127.0.0.1:" + port + "/postgres?sslmode=disable");
      words.addAll(List.of(arguments));
      ProcessBuilder builder = new ProcessBuilder(words);
      builder.environment().clear();
      builder.environment().putAll(Map.of("PGPASSWORD", password));
      return builder;
    }

    @Override
    public String toString() {
      return "the private PostgreSQL on port " + port;
    }
  }

  private final Path folder;
  private final Path log;
  private final Path programs;
  private final String password;
  private final int port;
  private final boolean root = "root".equals(System.getProperty("user.name"));
  private @Nullable Process server;
  private boolean closed;

  private PrivateCluster(DataDirectory data, String searchPath) throws IOException {
    folder = Files.createDirectories(data.path().resolve(FOLDER_NAME));
    log = data.path().resolve("postgres.log");
    programs = PostgresPrograms.find(version(folder), searchPath);
    password =
        PrivateFiles.readOrCreate(data.keys().resolve(PASSWORD_FILE), BearerSecrets::generate);
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
  }

  public static PrivateCluster start(DataDirectory data, String searchPath)
      throws IOException, InterruptedException {
    PrivateCluster cluster = new PrivateCluster(data, searchPath);
    if (Files.notExists(cluster.folder.resolve("data"))) {
      cluster.create();
    }
    try {
      cluster.awaitReady();
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
    Thread supervisor = new Thread(cluster::restartWhenItEnds, "postgres");
    supervisor.setDaemon(true);
    supervisor.start();
    return cluster;
  }

  /** The way into the cluster that another process is running on this data directory. */
  public static Access runningIn(Path data, String searchPath) throws IOException {
    Path folder = data.resolve(FOLDER_NAME);
    Path pidFile = folder.resolve("data/postmaster.pid");
    List<String> lines = Files.exists(pidFile) ? Files.readAllLines(pidFile) : List.of();
    if (lines.size() <= PORT_LINE) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "the private PostgreSQL in " + data + " is starting or stopping",
          "Try again in a moment.");
    }
    return new Access(
        PostgresPrograms.find(version(folder), searchPath),
        Integer.parseInt(lines.get(PORT_LINE).strip()),
        Files.readString(data.resolve("keys").resolve(PASSWORD_FILE)));
  }

  /** The major version that wrote the cluster; empty if there is none yet. */
  private static Optional<Integer> version(Path folder) throws IOException {
    Path file = folder.resolve("data/PG_VERSION");
    return Files.exists(file)
        ? Optional.of(Integer.valueOf(Files.readString(file).strip()))
        : Optional.empty();
  }

  public Access access() {
    return new Access(programs, port, password);
  }

  String url() {
    return access().url();
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (server != null) {
      server.getOutputStream().close();
      server.onExit().completeOnTimeout(server, 1, TimeUnit.MINUTES).join();
    }
  }

  /** Under another name at first, so that a crash half-way leaves no half a cluster. */
  private void create() throws IOException, InterruptedException {
    Path passwordFile = folder.resolve("password");
    PrivateFiles.write(passwordFile, password);
    if (root) {
      String owner = Files.getOwner(folder).getName();
      String user = owner.equals("root") ? USER_FOR_ROOT : owner;
      await(new ProcessBuilder("chown", "-R", user + ":", folder.toString()));
    }
    String draft = "draft-" + UUID.randomUUID();
    await(
        command(
            RUN,
            "initdb",
            List.of(
                "--pgdata=" + FOLDER + "/" + draft,
                "--pwfile=" + FOLDER + "/password",
                "--username=culvert",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--data-checksums")));
    Files.move(folder.resolve(draft), folder.resolve("data"));
    Files.delete(passwordFile);
  }

  private void awaitReady() throws IOException, InterruptedException {
    Process process = launch();
    long patience = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (!answers()) {
      if (process.waitFor(50, TimeUnit.MILLISECONDS)) {
        // After a kill -9, the previous server may still be shutting down.
        if (!lastLogLines().matches("(?s).*(lock file|shared memory block).*")
            || System.nanoTime() > patience) {
          throw failure();
        }
        Thread.sleep(200);
        process = launch();
      }
    }
  }

  private boolean answers() {
    try (Connection connection = DriverManager.getConnection(url())) {
      return connection.isValid(10);
    } catch (SQLException e) {
      if ("28P01".equals(e.getSQLState())) {
        throw new CulvertException(
            ErrorCode.UNAVAILABLE,
            "the private PostgreSQL refuses the password in keys/postgres.password",
            "Restore the keys folder that belongs with this data directory.");
      }
      return false;
    }
  }

  private void restartWhenItEnds() {
    try {
      for (Process process = current(); process != null; process = relaunch()) {
        process.waitFor();
        Thread.sleep(1000);
      }
    } catch (IOException | InterruptedException e) {
      LOG.error("cannot restart the private PostgreSQL", e);
    }
  }

  private synchronized @Nullable Process current() {
    return server;
  }

  private synchronized @Nullable Process relaunch() throws IOException {
    if (closed) {
      return null;
    }
    LOG.warn("the private PostgreSQL ended, and is started again; see {}", log);
    return launch();
  }

  private synchronized Process launch() throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-D", FOLDER + "/data", "--port=" + port));
    arguments.addAll(SETTINGS);
    server = logged(command(RUN_WHILE_WE_LIVE, "postgres", arguments)).start();
    return server;
  }

  /** In a session of its own, so that Ctrl-C reaches serve alone and it stops things in order. */
  private ProcessBuilder command(String script, String program, List<String> arguments)
      throws IOException {
    List<String> words = new ArrayList<>(List.of("setsid", "sh", "-c", script, folder.toString()));
    if (root) {
      Path owned = Files.exists(folder.resolve("data")) ? folder.resolve("data") : folder;
      words.addAll(
          List.of(
              "setpriv",
              "--reuid=" + Files.getAttribute(owned, "unix:uid"),
              "--regid=" + Files.getAttribute(owned, "unix:gid"),
              "--clear-groups"));
    }
    words.add(programs.resolve(program).toString());
    words.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(words).directory(new File("/"));
    builder.environment().keySet().retainAll(List.of("PATH"));
    return builder;
  }

  private ProcessBuilder logged(ProcessBuilder builder) {
    return builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
  }

  private void await(ProcessBuilder builder) throws IOException, InterruptedException {
    if (logged(builder).start().waitFor() != 0) {
      throw failure();
    }
  }

  private CulvertException failure() throws IOException {
    return new CulvertException(
        ErrorCode.UNAVAILABLE,
        "the private PostgreSQL did not start:\n" + lastLogLines(),
        "Its whole log is " + log + ".");
  }

  private String lastLogLines() throws IOException {
    List<String> lines = Files.readAllLines(log, ISO_8859_1);
    return String.join("\n", lines.subList(Math.max(0, lines.size() - 3), lines.size()));
  }
}
