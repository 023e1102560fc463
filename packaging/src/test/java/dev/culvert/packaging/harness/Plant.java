package dev.culvert.packaging.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A new ontology with a new source database, which the connection {@code erp} reads. */
public final class Plant implements AutoCloseable {
  public static final String AGENT = "site-box";

  private final Deployment platform;
  private final DatabaseServer server;
  private final String database;
  private final FaultProxy lan;
  private final Client cli;
  private final Box box;

  private Plant(Deployment platform, DatabaseServer server, boolean behindAgent) {
    this.platform = platform;
    this.server = server;
    database = server.createDatabase();
    lan = new FaultProxy(server.port());
    cli = platform.newOntology();
    box = behindAgent ? Box.online(cli, AGENT, "--allow", "127.0.0.1:" + lan.port()) : null;
    connect("erp", lan.port(), DatabaseServer.PASSWORD);
  }

  public static Plant behindAgent(Deployment platform, DatabaseServer server) {
    return new Plant(platform, server, true);
  }

  public static Plant direct(Deployment platform, DatabaseServer server) {
    return new Plant(platform, server, false);
  }

  /** The cheapest: the shared platform reads the shared PostgreSQL directly. */
  public static Plant direct() {
    return direct(Platform.shared(), PostgresServer.shared());
  }

  /** Defines a connection to the database through a port, with a route of its own. */
  public void connect(String name, int port, String password) {
    String route = name + "-route";
    List<String> agents = box == null ? List.of() : List.of(AGENT);
    admin()
        .put(
            "connectivity egress create",
            Map.of("apiName", route, "host", "127.0.0.1", "port", port, "agents", agents));
    String url = server.url("127.0.0.1", port, database);
    cli.put(
        "connectivity connection",
        Map.of(
            "apiName",
            name,
            "url",
            url,
            "username",
            DatabaseServer.USER,
            "egress",
            route,
            "tls",
            "off"));
    cli.with(password + "\n").json("connectivity secret", name, "Password");
  }

  public String sql(String script) {
    return server.sql(database, script);
  }

  /** A session of another user of the source. */
  public Connection jdbc() throws SQLException {
    return DriverManager.getConnection(
        server.url("127.0.0.1", server.port(), database),
        DatabaseServer.USER,
        DatabaseServer.PASSWORD);
  }

  /** Puts a SNAPSHOT import on {@code erp}. The rest are further fields: name, value, and so on. */
  public JsonNode define(String name, String query, Object... fields) {
    Map<Object, Object> definition =
        new HashMap<>(Map.of("apiName", name, "importMode", "SNAPSHOT", "query", query));
    for (int i = 0; i < fields.length; i += 2) {
      definition.put(fields[i], fields[i + 1]);
    }
    return cli.put("connectivity import erp", definition);
  }

  public JsonNode execute(String name, Object... flags) {
    return cli.json("connectivity execute erp", name, "--wait", flags);
  }

  public JsonNode load(String name, String query, Object... fields) {
    define(name, query, fields);
    return execute(name);
  }

  /** The error of an import that must fail. */
  public JsonNode failure(String name) {
    return cli.error("connectivity execute erp", name, "--wait");
  }

  public List<JsonNode> rows(String dataset) {
    return cli.lines("datasets export", dataset);
  }

  public static void assertCounts(JsonNode build, long added, long changed, long removed) {
    assertThat(List.of("rowsAdded", "rowsChanged", "rowsRemoved"))
        .as("%s", build)
        .map(field -> build.path(field).asLong(-1))
        .containsExactly(added, changed, removed);
  }

  /** For a plant on a platform of one process. */
  public Platform platform() {
    return (Platform) platform;
  }

  public Client cli() {
    return cli;
  }

  public Client admin() {
    return platform.admin(cli.ontology());
  }

  public DatabaseServer server() {
    return server;
  }

  public String database() {
    return database;
  }

  /** The link to the database. */
  public FaultProxy lan() {
    return lan;
  }

  public Box box() {
    return box;
  }

  @Override
  public void close() {
    if (box != null) {
      box.close();
    }
    lan.close();
  }
}
