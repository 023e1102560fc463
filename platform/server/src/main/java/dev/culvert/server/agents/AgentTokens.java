package dev.culvert.server.agents;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.access.Audit;
import dev.culvert.store.database.Rows;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** One-time tokens, of which only the hash is stored. */
final class AgentTokens {
  static final Duration LIFE = Duration.ofHours(24);

  private record Token(String agentRid, Instant expiresAt, @Nullable String boxId) {}

  private AgentTokens() {}

  static void add(Handle handle, String agentRid, Invitation token, boolean byAdmin, Instant now) {
    handle.execute(
        "INSERT INTO agent_token (hash, agent_rid, by_admin, expires_at) VALUES (?, ?, ?, ?)",
        Invitation.hash(token.secret()),
        agentRid,
        byAdmin,
        now.plus(LIFE));
  }

  static void dropUnused(Handle handle, String agentRid) {
    handle.execute("DELETE FROM agent_token WHERE agent_rid = ? AND box_id IS NULL", agentRid);
  }

  /** Enrols a box with this key, or finds the one that did so before. Needs a transaction. */
  static Boxes.Box redeem(Handle handle, String secret, ByteString publicKey, Instant now) {
    byte[] hash = Invitation.hash(secret);
    Agents.lock(handle, find(handle, hash).agentRid());
    Token token = find(handle, hash);
    if (token.boxId() != null) {
      Boxes.Box box = Boxes.accepted(handle, token.boxId());
      if (!box.publicKey().equals(publicKey)) {
        throw refusal("has already enrolled another box");
      }
      return box;
    }
    if (!now.isBefore(token.expiresAt())) {
      throw refusal("lapsed at " + token.expiresAt().truncatedTo(ChronoUnit.SECONDS));
    }
    Boxes.Box box = Boxes.accepted(handle, Boxes.add(handle, token.agentRid(), publicKey, now));
    handle.execute("UPDATE agent_token SET box_id = ? WHERE hash = ?", box.peer().boxId(), hash);
    // From now on only the admin may add a box, so a developer's spare tokens must not.
    handle.execute(
        "DELETE FROM agent_token WHERE agent_rid = ? AND box_id IS NULL AND NOT by_admin",
        token.agentRid());
    Audit.record(
        handle,
        box.peer().ontologyRid(),
        token.agentRid(),
        "agent.enroll",
        token.agentRid(),
        box.agentName());
    return box;
  }

  private static Token find(Handle handle, byte[] hash) {
    return handle
        .createQuery("SELECT * FROM agent_token WHERE hash = ?")
        .bind(0, hash)
        .map(
            (row, context) ->
                new Token(
                    row.getString("agent_rid"),
                    Rows.instant(row, "expires_at"),
                    row.getString("box_id")))
        .findOne()
        .orElseThrow(
            () ->
                refusal(
                    "is not known: its agent was revoked or deleted, or has enrolled with another token"));
  }

  private static WireException refusal(String reason) {
    return new WireException(
        "UNAUTHENTICATED",
        "The token " + reason + ".",
        "Issue another: culvert connectivity agent token NAME");
  }
}
