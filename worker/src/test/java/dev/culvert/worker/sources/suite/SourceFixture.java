package dev.culvert.worker.sources.suite;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.types.ColumnType;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.worker.sources.Sources;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.sockets.SourceDialer;
import dev.culvert.worker.tunnel.DirectTunnels;
import dev.culvert.worker.tunnel.TunnelRoute;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A new database on a real server, and how that kind of database spells what the suite needs. */
public abstract class SourceFixture {
  /** No resolver knows this name, as none at the platform knows a site's. */
  public static final String HOST = "erp.plant.invalid";

  public final DatabaseServer server;
  public final String database;
  private IntFunction<SourceDialer> route = SourceFixture::direct;

  protected SourceFixture(DatabaseServer server) {
    this(server, server.createDatabase());
  }

  protected SourceFixture(DatabaseServer server, String database) {
    this.server = server;
    this.database = database;
  }

  public abstract List<TypeCase> types();

  /** Where a table is created if no schema is named. */
  public abstract String schema();

  public abstract String quote(String name);

  /** A type with microseconds and no zone. */
  public abstract String wallClockType();

  /** A type with microseconds that holds an instant. */
  public abstract String instantType();

  /** A literal for that type, of a time in UTC such as "2026-03-01 08:15:00.000001". */
  public abstract String instant(String utc);

  /** A query of the integers from 1 up, as column n. */
  public abstract String series(int rows);

  /** An expression for a string of so many letters x. */
  public abstract String letters(int count);

  /** A query that sends nothing for minutes, with the marker as its column's name. */
  public abstract String slowQuery(String marker);

  /** For each running query that holds the marker, what the administrator sees of its client. */
  public abstract List<String> running(String marker);

  /** Keeps readers out of the table until the transaction or the connection ends. */
  public abstract String lock(String table);

  /** Creates an account with the usual password and no rights. */
  public abstract void createAccount(String user);

  /** Creates an account with the usual password that may only read this database. */
  public abstract void createReader(String user);

  public static SourceDialer direct(int port) {
    TunnelRoute route =
        new TunnelRoute("ri.ontology.test", List.of(), "127.0.0.1", port, "test", false);
    return () -> new DirectTunnels().open(route);
  }

  /** Sends every later session another way to a loopback port. */
  public SourceFixture routedBy(IntFunction<SourceDialer> other) {
    route = other;
    return this;
  }

  public SourceDialer dialer(int port) {
    return route.apply(port);
  }

  public String sql(String script) {
    return server.sql(database, script);
  }

  public String url() {
    return server.url(HOST, server.port(), database);
  }

  /** A connection of another user of the source. */
  public Connection neighbour() throws SQLException {
    return DriverManager.getConnection(
        server.url("127.0.0.1", server.port(), database),
        DatabaseServer.USER,
        DatabaseServer.PASSWORD);
  }

  public SourceConfig source() {
    return source(url(), DatabaseServer.USER, DatabaseServer.PASSWORD, server.port());
  }

  /** Reached through another port, such as a proxy's. */
  public SourceConfig source(int port) {
    return source(url(), DatabaseServer.USER, DatabaseServer.PASSWORD, port);
  }

  public SourceConfig source(String url, String user, String password, int port) {
    return new SourceConfig("erp", url, user, password, TlsChoice.OFF, null, dialer(port));
  }

  public static SessionOptions options() {
    return options(Duration.ofMinutes(3));
  }

  public static SessionOptions options(Duration timeout) {
    return new SessionOptions("ri.build." + UUID.randomUUID(), timeout, 1600, 64 << 20);
  }

  public SourceSession open() {
    return open(source(), options());
  }

  public static SourceSession open(SourceConfig source, SessionOptions options) {
    return new Sources().session(source, options);
  }

  public List<List<String>> read(String sql) {
    return read(source(), new SourceQuery(sql));
  }

  /** The first value of a query, with its column v given a type. */
  public String readAs(String type, String sql) {
    return read(source(), new SourceQuery(sql, null, Map.of("v", ColumnType.parse(type))))
        .get(0)
        .get(0);
  }

  public static List<List<String>> read(SourceConfig source, SourceQuery query) {
    try (SourceSession session = open(source, options())) {
      return texts(session.read(query));
    }
  }

  public static List<List<String>> texts(RowSource source) {
    List<List<String>> rows = new ArrayList<>();
    RowCursor cursor = new RowCursor(source);
    while (cursor.next()) {
      rows.add(IntStream.range(0, source.columns().size()).mapToObj(cursor::text).toList());
    }
    return rows;
  }

  public static CulvertException failure(Runnable action) {
    return Objects.requireNonNull(
        catchThrowableOfType(CulvertException.class, action::run), "It did not fail");
  }
}
