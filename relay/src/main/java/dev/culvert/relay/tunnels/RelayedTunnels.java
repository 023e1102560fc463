package dev.culvert.relay.tunnels;

import com.google.protobuf.ByteString;
import dev.culvert.proto.tunnel.Tunnel;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The tunnels of a relay, by ticket. */
public final class RelayedTunnels {
  private final Map<ByteString, RelayedTunnel> byTicket = new ConcurrentHashMap<>();
  private final SecureRandom random = new SecureRandom();

  RelayedTunnel create(AgentSession session, String buildRid) {
    byte[] bytes = new byte[Tunnel.TICKET_BYTES];
    random.nextBytes(bytes);
    ByteString ticket = ByteString.copyFrom(bytes);
    RelayedTunnel relayed =
        new RelayedTunnel(ticket, session, buildRid, () -> byTicket.remove(ticket));
    byTicket.put(ticket, relayed);
    return relayed;
  }

  int size() {
    return byTicket.size();
  }

  Optional<RelayedTunnel> find(ByteString ticket) {
    return Optional.ofNullable(byTicket.get(ticket));
  }
}
