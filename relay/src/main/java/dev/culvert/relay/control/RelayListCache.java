package dev.culvert.relay.control;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.RelayLists;
import dev.culvert.proto.v1.BoxStanding;
import dev.culvert.proto.v1.RelayMessage;
import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.relay.tunnels.AgentSession;
import dev.culvert.relay.tunnels.AgentSessions;

/** The platform's signed list of relays, as this relay last heard it, and passes it to sites. */
public final class RelayListCache {
  private final AgentSessions sessions;
  private final Fingerprint authority;
  private volatile SignedRelayList signed = SignedRelayList.getDefaultInstance();
  private long issued;

  public RelayListCache(AgentSessions sessions, Fingerprint authority) {
    this.sessions = sessions;
    this.authority = authority;
  }

  public SignedRelayList current() {
    return signed;
  }

  /** Servers sign at different times, so one may offer an older list than another did. */
  synchronized void offer(SignedRelayList offered) {
    RelayLists.verify(offered, authority, issued)
        .ifPresent(
            list -> {
              signed = offered;
              issued = list.getIssuedEpochMillis();
              RelayMessage news = RelayMessage.newBuilder().setRelays(offered).build();
              sessions.all().forEach(session -> session.send(news));
            });
  }

  /** Sends the welcome and adds the session in one step, so that it misses no change. */
  synchronized void welcome(AgentSession session, BoxStanding standing) {
    session.send(
        RelayMessage.newBuilder().setWelcome(standing.toBuilder().setRelays(signed)).build());
    sessions.add(session);
  }
}
