package dev.culvert.server.agents;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.access.Suspensions;
import java.time.Instant;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The machines that have enrolled. */
final class Boxes {
  record Box(Peer.Box peer, String agentName, ByteString publicKey) {}

  private Boxes() {}

  static String add(Handle handle, String agentRid, ByteString publicKey, Instant now) {
    String id = UUID.randomUUID().toString();
    handle.execute(
        "INSERT INTO agent_box (id, agent_rid, public_key, enrolled_at) VALUES (?, ?, ?, ?)",
        id,
        agentRid,
        publicKey.toByteArray(),
        now);
    return id;
  }

  /** The box, or a refusal if the platform does not accept it now. */
  static Box accepted(Handle handle, String id) {
    String hint =
        "Ask the platform's admin for a new token, and run `culvert-agent enroll --replace`.";
    return handle
        .select(
            """
            SELECT b.*, r.ontology_rid, r.api_name,
                   EXISTS (SELECT FROM suspension WHERE rid = r.rid) AS suspended
            FROM agent_box b JOIN resource r ON r.rid = b.agent_rid WHERE b.id = ?
            """,
            id)
        .map(
            (row, context) -> {
              if (row.getBoolean("revoked")) {
                throw new WireException(
                    "UNAUTHENTICATED",
                    "Agent " + row.getString("api_name") + " was revoked.",
                    hint);
              }
              if (row.getBoolean("suspended")) {
                throw suspended(row.getString("api_name"));
              }
              Peer.Box peer =
                  new Peer.Box(row.getString("ontology_rid"), row.getString("agent_rid"), id);
              return new Box(
                  peer, row.getString("api_name"), ByteString.copyFrom(row.getBytes("public_key")));
            })
        .findOne()
        .orElseThrow(
            () ->
                new WireException(
                    "UNAUTHENTICATED",
                    "The platform does not know this box: its agent was deleted.",
                    hint));
  }

  private static WireException suspended(String agentName) {
    return WireException.retryable(
        "UNAUTHENTICATED", Suspensions.reason("Agent " + agentName) + ".", Suspensions.HINT);
  }

  /** Counts revoked boxes too. */
  static boolean anyEnrolled(Handle handle, String agentRid) {
    return handle
        .select("SELECT EXISTS (SELECT FROM agent_box WHERE agent_rid = ?)", agentRid)
        .mapTo(Boolean.class)
        .one();
  }

  static void revokeAll(Handle handle, String agentRid) {
    handle.execute("UPDATE agent_box SET revoked = true WHERE agent_rid = ?", agentRid);
  }
}
