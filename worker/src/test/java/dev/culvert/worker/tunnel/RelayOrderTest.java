package dev.culvert.worker.tunnel;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.worker.tunnel.RelayDirectory.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RelayOrderTest {
  private static Entry relay(String name, boolean live, String... boxes) {
    return new Entry(name, new HostPort(name, 7443), live, Set.of(boxes), 0);
  }

  private static List<String> order(List<Entry> relays, String agent) {
    return RelayOrder.of(relays, agent, each -> each.name().equals("suspect")).stream()
        .map(Entry::name)
        .toList();
  }

  @Test
  void thoseThatHoldTheAgentAndWorkComeFirst() {
    List<Entry> relays =
        List.of(
            relay("gone", false),
            relay("empty", true),
            relay("suspect", true, "box"),
            relay("unheard", false, "box"),
            relay("good", true, "box"));
    assertThat(order(relays, "agent")).containsExactly("good", "unheard", "suspect", "empty");
    assertThat(order(relays.subList(0, 1), "agent")).containsExactly("gone");
  }

  @Test
  void workersAgreeAndAgentsSpreadEvenly() {
    List<Entry> relays =
        Stream.of("a", "b", "c", "d").map(name -> relay(name, true, "box")).toList();
    Map<String, Integer> agentsOf = new HashMap<>();
    for (int n = 0; n < 4000; n++) {
      List<String> order = order(relays, "ri.agent." + n);
      assertThat(order(Lists.reverse(relays), "ri.agent." + n)).isEqualTo(order);
      agentsOf.merge(order.get(0), 1, Integer::sum);
    }
    assertThat(agentsOf.values()).hasSize(4).allMatch(count -> count > 900 && count < 1100);
  }
}
