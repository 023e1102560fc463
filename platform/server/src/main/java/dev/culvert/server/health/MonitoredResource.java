package dev.culvert.server.health;

import dev.culvert.store.json.Json;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** A resource that has checks. This owns the tables {@code health} and {@code health_event}. */
record MonitoredResource(
    Resource resource, HealthDefinition definition, MonitoredResource.State state) {
  private static final String SELECT =
      "SELECT r.*, h.definition AS health, h.state FROM health h JOIN resource r USING (rid) ";

  /**
   * What the checks have seen.
   *
   * @param sequence of the last transaction whose columns and keys were checked
   * @param rowsAt when rows last came, which is kept since that transaction will expire
   */
  record State(List<CheckState> checks, long sequence, @Nullable Instant rowsAt) {
    static final State NONE = new State(List.of(), 0, null);
  }

  /** The end of a build, or else a transaction. */
  record Event(@Nullable String buildRid, long sequence) {}

  static Optional<MonitoredResource> find(Handle handle, String rid) {
    return select(handle, "WHERE rid = ?", rid).stream().findFirst();
  }

  static List<MonitoredResource> list(Handle handle, String ontologyRid) {
    return select(handle, "WHERE ontology_rid = ? ORDER BY api_name, kind", ontologyRid);
  }

  /** Gives the resource a row if it has none, and waits for any run of its checks. */
  static MonitoredResource lock(Handle handle, String rid) {
    handle.execute(
        "INSERT INTO health VALUES (?, ?, ?, now()) ON CONFLICT (rid) DO UPDATE SET due_at = health.due_at",
        rid,
        Json.write(new HealthDefinition(null, List.of())),
        Json.write(State.NONE));
    return find(handle, rid).orElseThrow();
  }

  /** Locks one that has an event or is due, and that nobody else is checking. */
  static Optional<MonitoredResource> claim(Handle handle, Instant now) {
    return select(
            handle,
            """
            WHERE due_at <= ? OR rid IN (SELECT rid FROM health_event)
            ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE OF h SKIP LOCKED
            """,
            now)
        .stream()
        .findFirst();
  }

  /** Removes and returns its events, oldest first. */
  List<Event> takeEvents(Handle handle) {
    return handle
        .select(
            "WITH taken AS (DELETE FROM health_event WHERE rid = ? RETURNING *) SELECT * FROM taken ORDER BY id",
            resource.rid())
        .map((row, context) -> new Event(row.getString("build_rid"), row.getLong("sequence")))
        .list();
  }

  void save(Handle handle, Instant now) {
    handle.execute(
        "UPDATE health SET definition = ?, state = ?, due_at = ? WHERE rid = ?",
        Json.write(definition),
        Json.write(state),
        now.plus(definition.interval()),
        resource.rid());
  }

  static boolean delete(Handle handle, String rid) {
    boolean existed = handle.execute("DELETE FROM health WHERE rid = ?", rid) > 0;
    handle.execute("DELETE FROM health_event WHERE rid = ?", rid);
    return existed;
  }

  static void dropOrphanedEvents(Handle handle) {
    handle.execute("DELETE FROM health_event WHERE rid NOT IN (SELECT rid FROM health)");
  }

  private static List<MonitoredResource> select(Handle handle, String rest, Object value) {
    return handle
        .select(SELECT + rest, value)
        .map(
            (row, context) ->
                new MonitoredResource(
                    Resources.ROW.map(row, context),
                    Json.read(row.getString("health"), HealthDefinition.class),
                    Json.read(row.getString("state"), State.class)))
        .list();
  }
}
