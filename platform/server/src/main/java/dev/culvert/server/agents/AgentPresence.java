package dev.culvert.server.agents;

import dev.culvert.proto.v1.PresenceReply;
import dev.culvert.proto.v1.PresenceReport;
import dev.culvert.proto.v1.SessionReport;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.database.Rows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Which boxes each relay holds. It goes by the database's clock, which all servers share. */
final class AgentPresence {
  /**
   * Sums of what relays say stop at these. One that overflowed would fail the other relays'
   * reports, and the revocation of the relay that caused it.
   */
  private static final long MOST_BYTES = 1L << 53;

  private static final int MOST_TUNNELS = 1 << 16;

  private AgentPresence() {}

  /** Records the report, and names the relay's sessions whose box is revoked or deleted. */
  static PresenceReply.Builder record(Handle handle, String relay, PresenceReport report) {
    boolean inStep = apply(handle, relay, report);
    handle
        .createUpdate(
            """
            UPDATE relay SET seen_at = now(), stopped = :stopping
            WHERE name = :relay
              AND (seen_at IS NULL OR seen_at < now() - interval '3 seconds' OR stopped <> :stopping)
            """)
        .bind("relay", relay)
        .bind("stopping", report.getStopping())
        .execute();
    List<String> revoked =
        handle
            .select(
                """
                SELECT s.id FROM agent_session s
                WHERE s.relay = ?
                  AND NOT EXISTS (SELECT FROM agent_box b WHERE b.id = s.box_id AND NOT b.revoked)
                """,
                relay)
            .mapTo(String.class)
            .list();
    return PresenceReply.newBuilder().setOutOfStep(!inStep).addAllRevokedSessionIds(revoked);
  }

  /** Returns false if the report builds on another state, as when reports overtook one another. */
  private static boolean apply(Handle handle, String relay, PresenceReport report) {
    boolean changes = !report.hasAfter() || report.getAfter() != report.getMark();
    boolean follows =
        handle
            .select(
                "SELECT coalesce(mark = ?, false) FROM relay WHERE name = ?"
                    + (changes ? " FOR NO KEY UPDATE" : ""),
                report.getAfter(),
                relay)
            .mapTo(Boolean.class)
            .findOne()
            .orElseThrow(
                () ->
                    new WireException(
                        "FORBIDDEN",
                        "Relay " + relay + " is not one of this platform's.",
                        "Join it again with a new token."));
    if (report.hasAfter() && !follows) {
      return false;
    }
    if (changes) {
      List<SessionReport> sessions = report.getSessionsList();
      put(handle, relay, sessions);
      if (!report.hasAfter()) {
        endAllBut(handle, relay, sessions.stream().map(SessionReport::getSessionId).toList());
      } else if (report.getEndedSessionIdsCount() > 0) {
        end(handle, relay, "IN", report.getEndedSessionIdsList());
      }
      handle.execute("UPDATE relay SET mark = ? WHERE name = ?", report.getMark(), relay);
    }
    return true;
  }

  static void endAllBut(Handle handle, String relay, List<String> ids) {
    end(handle, relay, "NOT IN", ids);
  }

  /** Boxes are locked in order, since a box that stops leaves all relays at once. */
  private static void end(Handle handle, String relay, String among, List<String> ids) {
    handle
        .createUpdate(
            """
            WITH gone AS (
                DELETE FROM agent_session WHERE relay = :relay AND id %s (SELECT unnest(:ids))
                RETURNING box_id, version, bytes),
            ended AS (
                SELECT sums.* FROM agent_box
                JOIN (SELECT box_id, max(version) AS version, sum(bytes) AS bytes FROM gone GROUP BY 1) sums
                    ON box_id = id
                ORDER BY id FOR NO KEY UPDATE OF agent_box)
            UPDATE agent_box b
            SET version = ended.version, bytes = least(b.bytes + ended.bytes, :most),
                last_seen_at = greatest(b.last_seen_at, (SELECT seen_at FROM relay WHERE name = :relay))
            FROM ended WHERE b.id = ended.box_id
            """
                .formatted(among))
        .bind("relay", relay)
        .bind("most", MOST_BYTES)
        .bindArray("ids", String.class, ids)
        .execute();
  }

  private static void put(Handle handle, String relay, List<SessionReport> sessions) {
    handle
        .createUpdate(
            """
            INSERT INTO agent_session AS s (relay, id, box_id, version, open_tunnels, bytes)
            SELECT :relay, id, box_id, left(version, 64), greatest(tunnels, 0), greatest(bytes, 0)
            FROM unnest(:ids, :boxes, :versions, :tunnels, :bytes) told (id, box_id, version, tunnels, bytes)
            ON CONFLICT (relay, id) DO UPDATE
            SET open_tunnels = excluded.open_tunnels, bytes = excluded.bytes
            WHERE (s.open_tunnels, s.bytes) <> (excluded.open_tunnels, excluded.bytes)
            """)
        .bind("relay", relay)
        .bindArray("ids", String.class, sessions.stream().map(SessionReport::getSessionId).toList())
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
                   coalesce(array_agg(DISTINCT s.relay) FILTER (WHERE live), '{}') AS relays,
                   least(coalesce(sum(s.open_tunnels) FILTER (WHERE live), 0), :mostTunnels) AS open_tunnels,
                   least(b.bytes + coalesce(sum(s.bytes), 0), :mostBytes) AS bytes
            FROM agent_box b
            JOIN resource r ON r.rid = b.agent_rid
            LEFT JOIN agent_session s ON s.box_id = b.id
            LEFT JOIN relay_state relay ON relay.name = s.relay
            WHERE r.ontology_rid = :ontology AND (CAST(:agent AS text) IS NULL OR b.agent_rid = :agent)
            GROUP BY b.id ORDER BY b.enrolled_at
            """)
        .bind("ontology", ontologyRid)
        .bind("agent", agentRid)
        .bind("mostTunnels", MOST_TUNNELS)
        .bind("mostBytes", MOST_BYTES)
        .map((row, context) -> Map.entry(row.getString("agent_rid"), box(row)))
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  private static AgentState.Box box(ResultSet row) throws SQLException {
    List<String> relays = List.of((String[]) row.getArray("relays").getArray());
    AgentState.Status link =
        relays.isEmpty() ? AgentState.Status.OFFLINE : AgentState.Status.ONLINE;
    return new AgentState.Box(
        row.getString("id"),
        row.getBoolean("revoked") ? AgentState.Status.REVOKED : link,
        row.getString("version"),
        Rows.instant(row, "enrolled_at"),
        Rows.instantOrNull(row, "last_seen_at"),
        row.getInt("open_tunnels"),
        row.getLong("bytes"),
        relays);
  }
}
