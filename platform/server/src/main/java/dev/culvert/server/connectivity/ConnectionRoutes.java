package dev.culvert.server.connectivity;

import static dev.culvert.store.access.Role.DEVELOPER;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Lease;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.ConnectionDefinition;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.connectivity.PasswordSealer;
import dev.culvert.store.connectivity.Saved;
import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.resources.Lineage;
import java.time.Duration;
import java.util.List;

/** Puts, tests, pauses and resumes connections, and takes their passwords. */
public final class ConnectionRoutes {
  private static final String ONE = "/connections/{connection}";

  private final Database database;
  private final SourceClient sources;
  private final PasswordSealer sealer;

  public ConnectionRoutes(Database database, SourceClient sources, PasswordSealer sealer) {
    this.database = database;
    this.sources = sources;
    this.sealer = sealer;
  }

  public void addTo(Api api) {
    api.post("/connections", DEVELOPER, "Put a connection")
        .query("dryRun")
        .accepts(ConnectionDefinition.class)
        .returns(Entry.OfConnection.class, this::put);
    api.put(ONE + "/secrets/{secret}", DEVELOPER, "Set a connection's password")
        .accepts(String.class)
        .returns(Entry.OfConnection.class, this::setSecret);
    api.post(ONE + "/test", DEVELOPER, "Test a connection").returns(TestReport.class, this::test);
    api.post(ONE + "/pause", DEVELOPER, "Pause a connection")
        .returns(Entry.OfConnection.class, this::pause);
    api.post(ONE + "/resume", DEVELOPER, "Resume a connection")
        .returns(Entry.OfConnection.class, call -> Entry.of(setPaused(call, false), List.of()));
  }

  private Entry.OfConnection put(Call call) {
    ConnectionDefinition definition = call.body(ConnectionDefinition.class);
    HostPort target = sources.check(definition);
    Saved<Connection> saved =
        database.inTransaction(
            call.flag("dryRun"),
            handle ->
                Connections.put(handle, call.scope(), definition, target.host(), target.port()));
    return Entry.of(saved.value(), saved.warnings());
  }

  private Entry.OfConnection setSecret(Call call) {
    if (!call.path("secret").equalsIgnoreCase("Password")) {
      // Not quoted: it may be the password itself, typed in the wrong place.
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "a connection has one secret, and its name is Password",
          "Give the value on stdin: culvert connectivity secret CONNECTION Password");
    }
    String password = call.text();
    Connection connection =
        database.inTransaction(
            handle ->
                Connections.setPassword(
                    handle, call.scope(), call.path("connection"), password, sealer));
    return Entry.of(connection, List.of());
  }

  private TestReport test(Call call) {
    Connection connection =
        database.query(handle -> Connections.get(handle, call.scope(), call.path("connection")));
    connection.requireNotPaused();
    return connection
        .obstacle()
        .map(
            why ->
                TestReport.untried(
                    why.code() == ErrorCode.SOURCE_LOGIN_FAILED ? "login" : "route", why))
        .orElseGet(() -> TestReport.of(sources.test(connection)));
  }

  /** Answers once the builds have stopped, so that the caller can take the source down. */
  private Entry.OfConnection pause(Call call) throws InterruptedException {
    try (Notifications.Watch changes = database.notifications().watch(Builds.TOPIC)) {
      Connection connection = setPaused(call, true);
      long deadline = System.nanoTime() + Lease.TERM.toNanos();
      while (hasBuilds(connection)) {
        if (System.nanoTime() - deadline > 0) {
          return Entry.of(
              connection, List.of("a build has not stopped yet. See: culvert builds list"));
        }
        changes.await(Duration.ofSeconds(1));
      }
      return Entry.of(connection, List.of());
    }
  }

  private boolean hasBuilds(Connection connection) {
    return database.query(
        handle ->
            Lineage.users(handle, connection.rid()).stream()
                .anyMatch(each -> !Builds.inFlight(handle, each.rid()).isEmpty()));
  }

  private Connection setPaused(Call call, boolean paused) {
    return database.inTransaction(
        handle -> Connections.setPaused(handle, call.scope(), call.path("connection"), paused));
  }
}
