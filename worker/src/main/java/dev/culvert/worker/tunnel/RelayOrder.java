package dev.culvert.worker.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.culvert.worker.tunnel.RelayDirectory.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** In which order a worker asks the relays for an agent. */
final class RelayOrder {
  private RelayOrder() {}

  /**
   * Those that hold the agent come first, and among them those that are working. The rest is
   * rendezvous hashing: all workers take the same relay for an agent, so that one relay counts all
   * its tunnels, while the agents spread evenly. A relay that reports no box may have got one
   * since, unless it is down while another is up.
   */
  static List<Entry> of(List<Entry> relays, String agentRid, Predicate<Entry> suspect) {
    boolean anyLive = relays.stream().anyMatch(Entry::live);
    Set<Entry> failed = relays.stream().filter(suspect).collect(Collectors.toSet());
    return relays.stream()
        .filter(each -> each.holds() || each.live() || !anyLive)
        .sorted(
            Comparator.comparing((Entry each) -> !each.holds())
                .thenComparing(failed::contains)
                .thenComparing(each -> !each.live())
                .thenComparingLong(each -> weight(each, agentRid)))
        .toList();
  }

  private static long weight(Entry relay, String agentRid) {
    return Hashing.murmur3_128().hashString(relay.name() + "/" + agentRid, UTF_8).asLong();
  }
}
