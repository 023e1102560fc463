package dev.culvert.worker.tunnel;

import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.store.database.Database;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where a worker finds the relays, and which of them last reported that they hold an agent. */
final class RelayDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(RelayDirectory.class);

  private final Database database;
  private final Map<String, List<Entry>> lastRead =
      CacheBuilder.newBuilder().maximumSize(10_000).<String, List<Entry>>build().asMap();

  /**
   * @param live whether it has reported lately. While no server runs, none has, and all still work
   * @param boxes those of the agent that it holds
   * @param openTunnels of the agent
   */
  record Entry(String name, HostPort address, boolean live, Set<String> boxes, int openTunnels) {
    boolean holds() {
      return !boxes.isEmpty();
    }
  }

  RelayDirectory(Database database) {
    this.database = database;
  }

  /** What was read last for this agent, without waiting for the database. */
  List<Entry> cached(String agentRid) {
    return lastRead.getOrDefault(agentRid, List.of());
  }

  List<Entry> read(String agentRid) {
    try {
      List<Entry> entries = database.query(handle -> select(handle, agentRid));
      lastRead.put(agentRid, entries);
      return entries;
    } catch (JdbiException e) {
      List<Entry> earlier = cached(agentRid);
      if (earlier.isEmpty()) {
        throw e;
      }
      LOG.debug("Cannot look up the relays, and goes by the last look", e);
      return earlier;
    }
  }

  private static List<Entry> select(Handle handle, String agentRid) {
    return handle
        .select(
            """
            SELECT name, worker_address, live, coalesce(boxes, '{}') AS boxes, tunnels
            FROM relay_state LEFT JOIN (
                SELECT s.relay, array_agg(DISTINCT b.id) AS boxes, sum(s.open_tunnels) AS tunnels
                FROM agent_box b JOIN agent_session s ON s.box_id = b.id
                WHERE b.agent_rid = ? GROUP BY s.relay) held ON held.relay = name
            WHERE name NOT IN (SELECT rid FROM suspension)
            """,
            agentRid)
        .map(
            (row, context) ->
                new Entry(
                    row.getString("name"),
                    HostPort.parse(row.getString("worker_address")),
                    row.getBoolean("live"),
                    Set.of((String[]) row.getArray("boxes").getArray()),
                    Ints.saturatedCast(row.getLong("tunnels"))))
        .list();
  }
}
