package dev.culvert.server.agents;

import dev.culvert.proto.trust.RelayLists;
import dev.culvert.proto.v1.ListedRelay;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.Comparator;
import java.util.List;
import org.jdbi.v3.core.Handle;

/**
 * The platform's relays. Every agent dials the addresses here, so only admitting a relay sets them:
 * a relay that is stolen later cannot send agents anywhere.
 */
public final class Relays {
  /** The name of the relay in the server's own process. */
  public static final String LOCAL = "local";

  private Relays() {}

  /** Adds a relay, or changes its addresses. */
  public static void admit(Handle handle, String name, HostPort forSites, HostPort forWorkers) {
    AdvisoryLock.RELAYS.lockForTransaction(handle);
    List<ListedRelay> others =
        listed(handle).stream().filter(each -> !each.getName().equals(name)).toList();
    if (others.size() >= RelayLists.MOST_RELAYS) {
      throw new CulvertException(
          ErrorCode.LIMIT_EXCEEDED,
          "the platform has " + others.size() + " relays, the most that an agent dials",
          "Revoke one that is no longer in use.");
    }
    handle.execute(
        """
        INSERT INTO relay (name, site_address, worker_address) VALUES (?, ?, ?)
        ON CONFLICT (name) DO UPDATE
        SET site_address = excluded.site_address, worker_address = excluded.worker_address
        """,
        name,
        forSites.toString(),
        forWorkers.toString());
  }

  /** Agents hear of it from the other relays, and hang up on this one. */
  public static void remove(Handle handle, String name) {
    handle.execute("SELECT FROM relay WHERE name = ? FOR UPDATE", name);
    AgentPresence.endAllBut(handle, name, List.of());
    handle.execute("DELETE FROM relay WHERE name = ?", name);
  }

  /** The address for a new token or key: the oldest relay that is up and that sites can reach. */
  public static HostPort forInvitation(Handle handle) {
    return handle
        .select(
            """
            SELECT site_address FROM relay_state
            ORDER BY live DESC, live AND seen_at > now() - interval '5 seconds' DESC, admitted_at, name
            """)
        .map((row, context) -> HostPort.parse(row.getString(1)))
        .list()
        .stream()
        .min(Comparator.comparing(HostPort::isLocalOnly))
        .orElseThrow(
            () ->
                new CulvertException(
                    ErrorCode.UNAVAILABLE,
                    "no relay has joined the platform, so a site would have nothing to dial",
                    "Start one with culvert serve --roles relay."));
  }

  static List<ListedRelay> listed(Handle handle) {
    return handle
        .select("SELECT name, site_address FROM relay ORDER BY admitted_at, name")
        .map(
            (row, context) ->
                ListedRelay.newBuilder()
                    .setName(row.getString("name"))
                    .setAddress(row.getString("site_address"))
                    .build())
        .list();
  }
}
