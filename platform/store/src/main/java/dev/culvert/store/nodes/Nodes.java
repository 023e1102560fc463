package dev.culvert.store.nodes;

import dev.culvert.store.database.Rows;
import dev.culvert.store.keys.Inbox;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The processes that use the database, each of which says every two seconds that it runs. */
public final class Nodes {
  public static final Duration BEAT = Duration.ofSeconds(2);

  private static final String UP = "(running AND seen_at > now() - interval '15 seconds')";

  /** Whether a node is there. Only a relay can be pending or revoked. */
  public enum NodeStatus {
    PENDING,
    ONLINE,
    OFFLINE,
    REVOKED
  }

  /**
   * A server, relay or worker, as the admin sees it.
   *
   * @param address for a relay alone, what sites dial; else its internal address, if it has one
   */
  public record NodeView(
      String name,
      List<String> roles,
      NodeStatus status,
      @Nullable String version,
      @Nullable String address,
      @Nullable Instant lastSeenAt) {}

  /**
   * What a process says of itself.
   *
   * @param directory names its data directory
   */
  public record Self(
      String name,
      List<String> roles,
      String version,
      @Nullable String address,
      String directory) {}

  private Nodes() {}

  public static void record(Handle handle, Self self, boolean running) {
    handle.execute(
        """
        INSERT INTO node (name, roles, version, address, directory, running, seen_at)
        VALUES (?, string_to_array(?, ','), ?, ?, ?, ?, now())
        ON CONFLICT (name) DO UPDATE
        SET (roles, version, address, directory, running, seen_at) = (excluded.roles,
            excluded.version, excluded.address, excluded.directory, excluded.running, now())
        """,
        self.name(),
        String.join(",", self.roles()),
        self.version(),
        self.address(),
        self.directory(),
        running);
  }

  /** With the relays that run apart. */
  public static List<NodeView> list(Handle handle) {
    return handle
        .select(
            """
            SELECT name, roles, version, address, seen_at,
                   CASE WHEN %1$s THEN 'ONLINE' ELSE 'OFFLINE' END AS status
            FROM node
            UNION ALL
            SELECT name, '{relay}', version, address, seen_at,
                   CASE WHEN token_hash IS NULL THEN 'REVOKED' WHEN host_key IS NULL THEN 'PENDING'
                        WHEN %1$s THEN 'ONLINE' ELSE 'OFFLINE' END
            FROM relay_host
            ORDER BY roles, name
            """
                .formatted(UP))
        .map(
            (row, context) ->
                new NodeView(
                    row.getString("name"),
                    List.of((String[]) row.getArray("roles").getArray()),
                    NodeStatus.valueOf(row.getString("status")),
                    row.getString("version"),
                    row.getString("address"),
                    Rows.instantOrNull(row, "seen_at")))
        .list();
  }

  /** A node is sent keys from when it first shows one, even if it stopped before it was listed. */
  public static Optional<NodeView> keyHolder(Handle handle, String name) {
    return handle
        .select("SELECT DISTINCT node FROM key_holder WHERE node = ?", name)
        .map((row, context) -> new NodeView(name, List.of(), NodeStatus.OFFLINE, null, null, null))
        .findOne();
  }

  /** The internal addresses of the nodes with a role: of those that are up, or of all. */
  public static List<String> addresses(Handle handle, String role, boolean upOnly) {
    return handle
        .select(
            "SELECT DISTINCT address FROM node WHERE ? = ANY (roles) AND address IS NOT NULL AND (NOT ? OR "
                + UP
                + ") ORDER BY address",
            role,
            upOnly)
        .mapTo(String.class)
        .list();
  }

  public static boolean hasServerBeside(Handle handle, Self self) {
    return handle
        .select(
            "SELECT EXISTS (SELECT FROM node WHERE 'server' = ANY (roles) AND directory <> ?)",
            self.directory())
        .mapTo(Boolean.class)
        .one();
  }

  /** Those that have been away for 30 days, or whose directory has run under another name since. */
  public static List<String> gone(Handle handle) {
    return handle
        .select(
            """
            SELECT name FROM node n WHERE NOT %s AND (seen_at < now() - interval '30 days'
              OR EXISTS (SELECT FROM node WHERE directory = n.directory AND seen_at > n.seen_at))
            """
                .formatted(UP))
        .mapTo(String.class)
        .list();
  }

  public static void remove(Handle handle, String name) {
    handle.execute("DELETE FROM node WHERE name = ?", name);
    Inbox.remove(handle, name);
  }
}
