package dev.culvert.agent.network;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.RelayLists;
import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The relays that a site dials.
 *
 * @param issued when the platform signed the list, in milliseconds; 0 until one has come
 * @param listed the address of each relay by its name, in the platform's order
 */
public record KnownRelays(Invited invited, long issued, Map<String, HostPort> listed) {
  /**
   * The address in the site's token or key.
   *
   * @param name of the relay that last answered there; empty until one has
   * @param reach of that address at the time
   */
  public record Invited(Fingerprint authority, HostPort address, String name, AddressScope reach) {}

  /** One relay, and the addresses to try for it in turn. */
  public record Way(String name, List<HostPort> addresses) {}

  public static KnownRelays only(HostPort address, Fingerprint authority) {
    return new KnownRelays(new Invited(authority, address, "", AddressScope.PUBLIC), 0, Map.of());
  }

  /**
   * The token's address stays the first choice for its relay, even when the platform lists that
   * relay at another: it is the one that the site has opened its firewall for.
   */
  public List<Way> ways() {
    if (listed.isEmpty()) {
      return List.of(new Way(invited.name(), List.of(invited.address())));
    }
    boolean unlisted = !listed.containsValue(invited.address());
    return listed.entrySet().stream()
        .map(
            relay ->
                new Way(
                    relay.getKey(),
                    unlisted && relay.getKey().equals(invited.name())
                        ? List.of(invited.address(), relay.getValue())
                        : List.of(relay.getValue())))
        .toList();
  }

  /** Every address of {@link #ways}, once. */
  public List<HostPort> addresses() {
    return ways().stream().flatMap(way -> way.addresses().stream()).distinct().toList();
  }

  /** A relay that was taken off the list still has a good certificate for some weeks. */
  public boolean accepts(String name) {
    return listed.isEmpty() || listed.containsKey(name);
  }

  /** Whether the address lies no further inside the site than the one that the site agreed to. */
  public boolean isOutward(RelayAccess relay) {
    return relay.address().equals(invited.address())
        || AddressScope.of(relay).compareTo(invited.reach()) <= 0;
  }

  /** Throws unless the address is outward, or the site has allowed it. */
  public void checkOutward(RelayAccess relay, Supplier<Set<HostPort>> allowed) {
    if (!isOutward(relay) && !allowed.get().contains(relay.address())) {
      throw WireException.retryable(
          "TARGET_NOT_ALLOWED",
          "The platform lists a relay at "
              + relay.address()
              + ", which is an address inside this site, so it is not dialled.",
          "If that is a relay, put it on the agent's allow list. If not, tell the platform's admin.");
    }
  }

  /** Takes in the list, unless it is forged or no later than the present one. */
  public KnownRelays with(SignedRelayList signed) {
    return RelayLists.verify(signed, invited.authority(), issued)
        .map(
            list -> {
              Map<String, HostPort> relays = new LinkedHashMap<>();
              list.getRelaysList().stream()
                  .limit(RelayLists.MOST_RELAYS)
                  .forEach(each -> relays.put(each.getName(), HostPort.parse(each.getAddress())));
              return new KnownRelays(invited, list.getIssuedEpochMillis(), relays)
                  .answered(invited.name(), invited.reach());
            })
        .orElse(this);
  }

  /**
   * Notes who answered at the token's address. One that is not listed is forgotten, lest the host
   * of a revoked relay be preferred to a new relay of the same name.
   */
  public KnownRelays answered(String name, AddressScope reach) {
    return new KnownRelays(
        new Invited(invited.authority(), invited.address(), accepts(name) ? name : "", reach),
        issued,
        listed);
  }
}
