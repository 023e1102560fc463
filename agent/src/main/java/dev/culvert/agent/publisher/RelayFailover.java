package dev.culvert.agent.publisher;

import dev.culvert.agent.home.RelayListFile;
import dev.culvert.agent.network.AnsweringRelay;
import dev.culvert.agent.network.KnownRelays;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Stays with a relay while it works, and then goes round the platform's others. For one thread. */
final class RelayFailover {
  private final RelayListFile book;
  private final Function<HostPort, RelayAccess> way;
  private final Set<HostPort> failed = new HashSet<>();
  private RelayAccess relay;
  private AnsweringRelay answering = new AnsweringRelay();

  RelayFailover(RelayListFile book, Function<HostPort, RelayAccess> way) {
    this.book = book;
    this.way = way;
    this.relay = round().get(0);
  }

  PlatformLink platform() {
    return new PlatformLink(this::dial, this::explain, this::learn);
  }

  /** The key's own address is always in it: a new relay may have taken that over. */
  private List<RelayAccess> round() {
    KnownRelays known = book.known();
    return Stream.concat(known.addresses().stream(), Stream.of(known.invited().address()))
        .distinct()
        .map(way)
        .filter(known::isOutward)
        .toList();
  }

  private ManagedChannel dial() {
    answering = new AnsweringRelay();
    return relay.channelBuilder(null).intercept(answering).build();
  }

  private void learn(SignedRelayList list) {
    book.learn(relay, answering.name(), list);
    if (!book.known().accepts(answering.name())) {
      throw WireException.retryable(
              "UNAVAILABLE",
              "The relay at " + relay.address() + " is no longer one of the platform's.",
              "")
          .toStatus();
    }
    failed.clear();
  }

  /** Finding out why takes seconds, which are better spent on a relay that has not been tried. */
  private WireException explain(Throwable failure) {
    Optional<WireException> said = WireException.from(failure);
    if (said.isPresent() && !said.get().code().equals("UNAVAILABLE")) {
      return said.get();
    }
    RelayAccess left = relay;
    failed.add(left.address());
    List<RelayAccess> round = round();
    relay = round.get((round.indexOf(left) + 1) % round.size());
    if (failed.contains(relay.address())) {
      return left.explain(failure);
    }
    return WireException.retryable(
        "UNAVAILABLE",
        "The relay at " + left.address() + " does not serve.",
        "Trying the one at " + relay.address() + ".");
  }
}
