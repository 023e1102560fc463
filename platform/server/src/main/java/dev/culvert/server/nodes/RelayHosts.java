package dev.culvert.server.nodes;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.store.names.Rids;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * The relays that run apart from every server: their tokens, and the keys that they joined with.
 */
final class RelayHosts {
  /** A relay as the admin declared it. */
  record Host(String name, HostPort address, HostPort workerAddress) {}

  private RelayHosts() {}

  /** A relay of that name serves on until the token is used. */
  static void invite(Handle handle, Host host, String secret) {
    handle.execute(
        """
        INSERT INTO relay_host (name, address, worker_address, token_hash, token_lapses_at)
        VALUES (?, ?, ?, ?, now() + interval '24 hours')
        ON CONFLICT (name) DO UPDATE
        SET (address, worker_address, token_hash, token_lapses_at) = (excluded.address,
            excluded.worker_address, excluded.token_hash, excluded.token_lapses_at)
        """,
        host.name(),
        host.address().toString(),
        host.workerAddress().toString(),
        Invitation.hash(secret));
  }

  /** Empty unless the token is new, or was used with this very key, whose reply may be lost. */
  static Optional<Host> redeem(Handle handle, String secret, Fingerprint key) {
    return handle
        .createQuery(
            """
            UPDATE relay_host SET host_key = :key, token_lapses_at = NULL
            WHERE token_hash = :hash
              AND (token_lapses_at > now() OR (token_lapses_at IS NULL AND host_key = :key))
            RETURNING *
            """)
        .bind("key", key.hex())
        .bind("hash", Invitation.hash(secret))
        .map(
            (row, context) ->
                new Host(
                    row.getString("name"),
                    HostPort.parse(row.getString("address")),
                    HostPort.parse(row.getString("worker_address"))))
        .findOne();
  }

  static boolean accepts(Handle handle, String name, Fingerprint key) {
    return handle
        .select(
            "SELECT EXISTS (SELECT FROM relay_host WHERE name = ? AND host_key = ?)",
            name,
            key.hex())
        .mapTo(Boolean.class)
        .one();
  }

  static void seen(Handle handle, String name, String version, boolean running) {
    handle.execute(
        "UPDATE relay_host SET version = left(?, 64), running = ?, seen_at = now() WHERE name = ?",
        Rids.printable(version),
        running,
        name);
  }

  static void revoke(Handle handle, String name) {
    handle.execute(
        "UPDATE relay_host SET host_key = NULL, token_hash = NULL, running = false WHERE name = ?",
        name);
  }
}
