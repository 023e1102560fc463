package dev.culvert.relay.tunnels;

import dev.culvert.relay.port.RelayCounters;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The agents that are connected to this relay. */
public final class AgentSessions {
  /** More than one, as a box may redial before its dead link has been noticed. */
  private static final int PER_BOX = 3;

  private final Map<String, List<AgentSession>> byAgent = new ConcurrentHashMap<>();
  private final Set<AgentSession> changed = ConcurrentHashMap.newKeySet();
  private final RelayCounters counters;

  public AgentSessions(RelayCounters counters) {
    this.counters = counters;
  }

  public RelayCounters counters() {
    return counters;
  }

  public void add(AgentSession session) {
    List<AgentSession> newestFirst =
        byAgent.merge(
            session.box().agentRid(),
            List.of(session),
            (old, one) -> Stream.concat(one.stream(), old.stream()).toList());
    changed(session);
    newestFirst.stream()
        .filter(each -> each.box().equals(session.box()))
        .skip(PER_BOX)
        .forEach(each -> each.end(each.offline("has connected again from the same box")));
  }

  void remove(AgentSession session) {
    byAgent.computeIfPresent(
        session.box().agentRid(),
        (agent, old) -> {
          List<AgentSession> rest = old.stream().filter(each -> !each.equals(session)).toList();
          return rest.isEmpty() ? null : rest;
        });
    changed(session);
  }

  /** An agent's sessions, newest first. Another ontology's agent has none. */
  List<AgentSession> of(String ontologyRid, String agentRid) {
    return byAgent.getOrDefault(agentRid, List.of()).stream()
        .filter(each -> each.box().ontologyRid().equals(ontologyRid))
        .toList();
  }

  public List<AgentSession> all() {
    return byAgent.values().stream().flatMap(List::stream).toList();
  }

  public int agents() {
    return byAgent.size();
  }

  void changed(AgentSession session) {
    changed.add(session);
  }

  /** Those that have begun, ended, or opened or closed a tunnel since the last call. */
  public Set<AgentSession> takeChanged() {
    Set<AgentSession> taken = Set.copyOf(changed);
    taken.forEach(changed::remove);
    return taken;
  }
}
