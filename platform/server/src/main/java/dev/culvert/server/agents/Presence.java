package dev.culvert.server.agents;

import dev.culvert.proto.v1.PresenceReport;
import dev.culvert.proto.v1.SessionReport;
import dev.culvert.store.database.Rows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Which boxes each relay holds. It goes by the database's clock, which all servers share. */
final class Presence {
  private Presence() {}

  /** Records the report, and returns the relay's sessions whose box is revoked or deleted. */
  static List<String> record(Handle handle, PresenceReport report) {
    String relay = report.getRelay();
    if (report.getComplete()) {
      replaceSessions(handle, relay, report.getSessionsList());
    }
    handle.execute(
        "UPDATE relay SET seen_at = now() WHERE address = ? AND seen_at < now() - interval '3 seconds'",
        relay);
    return handle
        .select(
            """
            SELECT s.id FROM agent_session s LEFT JOIN agent_box b ON b.id = s.box_id
            WHERE s.relay = ? AND b.revoked IS NOT FALSE
            """,
            relay)
        .mapTo(String.class)
        .list();
  }

  private static void replaceSessions(Handle handle, String relay, List<SessionReport> sessions) {
    List<String> ids = sessions.stream().map(SessionReport::getSessionId).toList();
    handle.execute("INSERT INTO relay VALUES (?, now()) ON CONFLICT DO NOTHING", relay);
    handle
        .createUpdate(
            """
            WITH gone AS (
                DELETE FROM agent_session WHERE relay = :relay AND id NOT IN (SELECT unnest(:ids))
                RETURNING box_id, version, bytes)
            UPDATE agent_box b
            SET version = ended.version, bytes = b.bytes + ended.bytes,
                last_seen_at = (SELECT seen_at FROM relay WHERE address = :relay)
            FROM (SELECT box_id, max(version) AS version, sum(bytes) AS bytes FROM gone GROUP BY 1) ended
            WHERE b.id = ended.box_id
            """)
        .bind("relay", relay)
        .bindArray("ids", String.class, ids)
        .execute();
    handle
        .createUpdate(
            """
            INSERT INTO agent_session (id, relay, box_id, version, open_tunnels, bytes)
            SELECT id, :relay, box, version, tunnels, carried
            FROM unnest(:ids, :boxes, :versions, :tunnels, :bytes)
                AS given (id, box, version, tunnels, carried)
            WHERE NOT EXISTS (SELECT FROM agent_session s
                              WHERE s.id = given.id AND s.open_tunnels = tunnels AND s.bytes = carried)
            ON CONFLICT (id) DO UPDATE SET open_tunnels = excluded.open_tunnels, bytes = excluded.bytes
            """)
        .bind("relay", relay)
        .bindArray("ids", String.class, ids)
        .bindArray("boxes", String.class, sessions.stream().map(SessionReport::getBoxId).toList())
        .bindArray(
            "versions", String.class, sessions.stream().map(SessionReport::getVersion).toList())
        .bindArray("bytes", Long.class, sessions.stream().map(SessionReport::getBytes).toList())
        .bindArray(
            "tunnels", Integer.class, sessions.stream().map(SessionReport::getOpenTunnels).toList())
        .execute();
  }

  /** The boxes of an ontology's agents, or of one of them, by agent and oldest first. */
  static Map<String, List<AgentState.Box>> boxes(
      Handle handle, String ontologyRid, @Nullable String agentRid) {
    return handle
        .createQuery(
            """
            SELECT b.id, b.agent_rid, b.enrolled_at, b.revoked,
                   coalesce(max(s.version), b.version) AS version,
                   greatest(max(relay.seen_at), b.last_seen_at) AS last_seen_at,
                   count(s.id) FILTER (WHERE live) > 0 AS online,
                   coalesce(sum(s.open_tunnels) FILTER (WHERE live), 0) AS open_tunnels,
                   b.bytes + coalesce(sum(s.bytes), 0) AS bytes
            FROM agent_box b
            JOIN resource r ON r.rid = b.agent_rid
            LEFT JOIN agent_session s ON s.box_id = b.id
            LEFT JOIN (SELECT *, seen_at > now() - interval '20 seconds' AS live FROM relay) relay
                ON relay.address = s.relay
            WHERE r.ontology_rid = :ontology AND (CAST(:agent AS text) IS NULL OR b.agent_rid = :agent)
            GROUP BY b.id ORDER BY b.enrolled_at
            """)
        .bind("ontology", ontologyRid)
        .bind("agent", agentRid)
        .map((row, context) -> Map.entry(row.getString("agent_rid"), box(row)))
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  private static AgentState.Box box(ResultSet row) throws SQLException {
    AgentState.Status link =
        row.getBoolean("online") ? AgentState.Status.ONLINE : AgentState.Status.OFFLINE;
    return new AgentState.Box(
        row.getString("id"),
        row.getBoolean("revoked") ? AgentState.Status.REVOKED : link,
        row.getString("version"),
        Rows.instant(row, "enrolled_at"),
        Rows.instantOrNull(row, "last_seen_at"),
        row.getInt("open_tunnels"),
        row.getLong("bytes"));
  }
}
