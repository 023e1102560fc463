package dev.culvert.packaging.harness;

import static java.util.Objects.requireNonNull;

import dev.culvert.testing.Daemon;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One process of a {@link Cluster}, with a data directory of its own. */
public final class Node {
  private final String name;
  private final Path home;
  private final int port = Scratch.freePort();
  private final List<String> command = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private final Map<Link, FaultProxy> links = new EnumMap<>(Link.class);
  private final Map<Link, Integer> ports = new EnumMap<>(Link.class);
  private Daemon daemon;

  /** A way in or out of a process. */
  public enum Link {
    /** From a server or worker to PostgreSQL. */
    DATABASE,
    /** To a server from relays and workers; to a worker from servers. */
    INTERNAL,
    /** To a relay from agents and publishers. */
    SITES,
    /** To a relay from workers. */
    WORKERS
  }

  Node(String name, String roles, List<String> wrapper) {
    this.name = name;
    home = Scratch.folder(name);
    command.addAll(Program.spread(wrapper, Installed.CULVERT, "serve", "--roles", roles));
    flags("--data", data(), "--listen", "127.0.0.1:" + port);
    variables.putAll(Installed.AWKWARD);
  }

  /** Adds flags, for its next start. */
  public Node flags(Object... words) {
    command.addAll(Program.spread(words));
    return this;
  }

  public Node env(Map<String, String> more) {
    variables.putAll(more);
    return this;
  }

  /** The address at which the target is reached over this link. */
  String through(Link link, int target, boolean faulty) {
    if (faulty) {
      links.put(link, new FaultProxy(target));
    }
    ports.put(link, faulty ? links.get(link).port() : target);
    return "127.0.0.1:" + port(link);
  }

  public FaultProxy link(Link link) {
    return requireNonNull(links.get(link), name + " has no proxy on " + link);
  }

  public Collection<FaultProxy> links() {
    return links.values();
  }

  /** The loopback port that is dialled for this link. */
  public int port(Link link) {
    return ports.get(link);
  }

  public Program program() {
    return Program.of(command).env(variables);
  }

  /** Starts it, or starts it again on the same data and ports. It does not wait. */
  public Node start() {
    daemon = program().start(home.resolve("log"));
    return this;
  }

  public Node awaitReady() {
    daemon.awaitReady(this::isReady);
    return this;
  }

  public void restart() {
    stop();
    start().awaitReady();
  }

  public boolean isReady() {
    try {
      return get("/readyz").statusCode() == 200;
    } catch (UncheckedIOException notYet) {
      return false;
    }
  }

  /** Without a token. */
  public HttpResponse<String> get(String path) {
    return new Client(url(), "none", "").http("GET", path);
  }

  public boolean isAlive() {
    return daemon != null && daemon.process().isAlive();
  }

  public void kill() {
    daemon.kill();
  }

  public void pause() {
    daemon.signal("STOP");
  }

  public void resume() {
    daemon.signal("CONT");
  }

  /** Sends SIGTERM and waits, if it is running. */
  public void stop() {
    if (isAlive()) {
      daemon.close();
    }
  }

  /** Copies files, named from the data directory, from another node. */
  public Node copy(Node from, String... files) {
    try {
      Files.createDirectories(data().resolve("keys"));
      for (String file : files) {
        Files.copy(
            from.data().resolve(file), data().resolve(file), StandardCopyOption.REPLACE_EXISTING);
      }
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Such as server-1. A relay has the same name in the platform. */
  public String name() {
    return name;
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** The folder that holds the log and {@link #data}. */
  public Path home() {
    return home;
  }

  public Path data() {
    return home.resolve("data");
  }

  public Daemon daemon() {
    return daemon;
  }

  @Override
  public String toString() {
    return name;
  }
}
