package dev.culvert.packaging.harness;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Node.Link;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Servers, relays and workers as processes of their own, set up as the manual says. */
public final class Cluster implements Deployment, AutoCloseable {
  /** What a further server needs of the first one's data directory. */
  private static final String[] SERVER_FILES = {
    "admin.token", "keys/authority.pem", "keys/automations.key"
  };

  private final Builder options;
  private final PostgresServer postgres;
  private final String storeUrl;
  private final String storage;
  private final List<Node> servers = new ArrayList<>();
  private final List<Node> relays = new ArrayList<>();
  private final List<Node> workers = new ArrayList<>();

  /** What a cluster is made of. Unless told otherwise, it has a proxy on every link. */
  public static final class Builder {
    private final int servers;
    private final int relays;
    private final int workers;
    private PostgresServer postgres;
    private String storage;
    private boolean faulty = true;
    private List<String> flags = List.of();
    private List<String> wrapper = List.of();
    private Map<String, String> variables = Map.of();
    private String javaOptions = "-Xmx512m -XX:TieredStopAtLevel=1";
    private Consumer<Node> adjustment = node -> {};

    private Builder(int servers, int relays, int workers) {
      this.servers = servers;
      this.relays = relays;
      this.workers = workers;
    }

    public Builder postgres(PostgresServer own) {
      postgres = own;
      return this;
    }

    /** A folder or an s3: URL, in place of a new folder. */
    public Builder storage(Object location) {
      storage = location.toString();
      return this;
    }

    /** For every process, such as {@code --limit}. */
    public Builder flags(Object... words) {
      flags = Program.spread(words);
      return this;
    }

    /** For servers and workers. */
    public Builder env(Map<String, String> values) {
      variables = values;
      return this;
    }

    /** The words before the launcher of servers and workers, such as {@code nsenter}. */
    public Builder under(List<String> words) {
      wrapper = words;
      return this;
    }

    /** As users run it: fully compiled, and with no proxy. */
    public Builder forBenchmark(String options) {
      javaOptions = options;
      faulty = false;
      return this;
    }

    /** Sees each node before its first start. */
    public Builder each(Consumer<Node> change) {
      adjustment = change;
      return this;
    }

    /** Returns when all are ready. */
    public Cluster start() {
      Cluster cluster = new Cluster(this);
      cluster.startAll();
      return cluster;
    }
  }

  private Cluster(Builder options) {
    this.options = options;
    postgres = options.postgres == null ? PostgresServer.shared() : options.postgres;
    storeUrl = postgres.newStoreUrl();
    storage = options.storage == null ? Scratch.folder("storage").toString() : options.storage;
  }

  public static Builder of(int servers, int relays, int workers) {
    return new Builder(servers, relays, workers);
  }

  /** The first server and the first worker race to set the database up. */
  private void startAll() {
    addServer().start();
    if (options.workers > 0) {
      addWorker().start();
    }
    server(0).awaitReady();
    IntStream.range(1, options.servers).forEach(i -> addServer().start());
    IntStream.range(0, options.relays).forEach(i -> addRelay().start());
    workers.forEach(Node::awaitReady);
    IntStream.range(1, options.workers).forEach(i -> addWorker().start());
    nodes().forEach(Node::awaitReady);
  }

  /** One more server, with the first one's keys. It is not started. */
  public Node addServer() {
    Node server = stranger("server-" + (servers.size() + 1), "server");
    return add(servers, servers.isEmpty() ? server : server.copy(server(0), SERVER_FILES));
  }

  /** One more worker, with the first one's key. It is not started. */
  public Node addWorker() {
    Node worker = stranger("worker-" + (workers.size() + 1), "worker");
    return add(workers, workers.isEmpty() ? worker : worker.copy(worker(0), "keys/sealing.key"));
  }

  /** One more relay, with its token in the file join.token of its home. It is not started. */
  public Node addRelay() {
    Node relay = node("relay-" + (relays.size() + 1), "relay", List.of());
    int port = Scratch.freePort();
    JsonNode issued =
        admin("")
            .json(
                "nodes add-relay",
                relay.name(),
                List.of("--address", relay.through(Link.SITES, port, options.faulty)),
                List.of("--worker-address", relay.through(Link.WORKERS, port, options.faulty)));
    try {
      Path token = relay.home().resolve("join.token");
      Files.writeString(token, issued.path("token").asText() + "\n");
      return add(
          relays, relay.flags("--relay-listen", "127.0.0.1:" + port, "--join-token-file", token));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A process over this cluster's database and storage that has no keys, and is not one of it. */
  public Node stranger(String name, String roles) {
    Node node = node(name, roles, options.wrapper).env(options.variables);
    int internal = Scratch.freePort();
    node.through(Link.DATABASE, postgres.port(), options.faulty);
    String url =
        storeUrl.replace(":" + postgres.port() + "/", ":" + node.port(Link.DATABASE) + "/");
    return node.env(Map.of("CULVERT_DATABASE_URL", url))
        .flags("--storage", storage, "--internal-listen", "127.0.0.1:" + internal)
        .flags("--internal-address", node.through(Link.INTERNAL, internal, options.faulty));
  }

  private Node node(String name, String roles, List<String> wrapper) {
    return new Node(name, roles, wrapper)
        .flags(options.flags)
        .env(Map.of("JAVA_OPTS", options.javaOptions));
  }

  private Node add(List<Node> kind, Node node) {
    options.adjustment.accept(node);
    kind.add(node);
    return node;
  }

  public Node server(int index) {
    return servers.get(index);
  }

  public Node relay(int index) {
    return relays.get(index);
  }

  public Node worker(int index) {
    return workers.get(index);
  }

  public List<Node> servers() {
    return List.copyOf(servers);
  }

  public List<Node> relays() {
    return List.copyOf(relays);
  }

  public List<Node> workers() {
    return List.copyOf(workers);
  }

  public List<Node> nodes() {
    return Stream.of(relays, workers, servers).flatMap(List::stream).toList();
  }

  /** Through the first server. */
  @Override
  public Client admin(String ontology) {
    try {
      String token = Files.readString(server(0).data().resolve("admin.token")).strip();
      return new Client(server(0).url(), token, ontology);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same caller, through another server. */
  public static Client via(Node server, Client client) {
    return new Client(server.url(), client.token(), client.ontology());
  }

  /** The JDBC URL of the platform's database, with no proxy on the way. */
  public String storeUrl() {
    return storeUrl;
  }

  public String storage() {
    return storage;
  }

  @Override
  public void close() {
    nodes().stream().filter(Node::isAlive).forEach(Node::kill);
    nodes().forEach(node -> node.links().forEach(FaultProxy::close));
  }
}
