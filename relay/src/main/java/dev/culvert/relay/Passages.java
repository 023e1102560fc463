package dev.culvert.relay;

import com.google.protobuf.ByteString;
import dev.culvert.proto.tunnel.Tunnel;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The tunnels of a relay, by ticket. */
final class Passages {
  private final Map<ByteString, Passage> byTicket = new ConcurrentHashMap<>();
  private final SecureRandom random = new SecureRandom();

  Passage create(Session session, String buildRid) {
    byte[] bytes = new byte[Tunnel.TICKET_BYTES];
    random.nextBytes(bytes);
    ByteString ticket = ByteString.copyFrom(bytes);
    Passage passage = new Passage(ticket, session, buildRid, () -> byTicket.remove(ticket));
    byTicket.put(ticket, passage);
    return passage;
  }

  int size() {
    return byTicket.size();
  }

  Optional<Passage> find(ByteString ticket) {
    return Optional.ofNullable(byTicket.get(ticket));
  }
}
