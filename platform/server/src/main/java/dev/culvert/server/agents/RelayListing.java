package dev.culvert.server.agents;

import dev.culvert.proto.v1.ListedRelay;
import dev.culvert.proto.v1.RelayList;
import dev.culvert.proto.v1.SignedRelayList;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The signed list of relays. It is dated by the database's clock, which all servers share. */
final class RelayListing {
  /** Signing anew settles any doubt about which of two servers' lists is the later. */
  private static final Duration LIFE = Duration.ofHours(1);

  private final CertificateAuthority authority;
  private RelayList list = RelayList.getDefaultInstance();
  private SignedRelayList signed = SignedRelayList.getDefaultInstance();

  RelayListing(CertificateAuthority authority) {
    this.authority = authority;
  }

  SignedRelayList current(Handle handle) {
    // The time first: a server that is paused between the two must not date an old list as new.
    long now = handle.select("SELECT clock_timestamp()").mapTo(Instant.class).one().toEpochMilli();
    return sign(Relays.listed(handle), now);
  }

  private synchronized SignedRelayList sign(List<ListedRelay> relays, long now) {
    long age = now - list.getIssuedEpochMillis();
    if (age > LIFE.toMillis() || (age > 0 && !relays.equals(list.getRelaysList()))) {
      list = RelayList.newBuilder().setIssuedEpochMillis(now).addAllRelays(relays).build();
      signed = authority.vouchFor(list);
    }
    return signed;
  }
}
