package dev.culvert.relay;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The agents that are connected to this relay. */
final class Sessions {
  /** More than one, as a box may redial before its dead link has been noticed. */
  private static final int PER_BOX = 3;

  private final Map<String, List<Session>> byAgent = new ConcurrentHashMap<>();
  private final Set<Session> changed = ConcurrentHashMap.newKeySet();
  private final Tally tally;

  Sessions(Tally tally) {
    this.tally = tally;
  }

  Tally tally() {
    return tally;
  }

  void add(Session session) {
    List<Session> newestFirst =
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

  void remove(Session session) {
    byAgent.computeIfPresent(
        session.box().agentRid(),
        (agent, old) -> {
          List<Session> rest = old.stream().filter(each -> !each.equals(session)).toList();
          return rest.isEmpty() ? null : rest;
        });
    changed(session);
  }

  /** An agent's sessions, newest first. Another ontology's agent has none. */
  List<Session> of(String ontologyRid, String agentRid) {
    return byAgent.getOrDefault(agentRid, List.of()).stream()
        .filter(each -> each.box().ontologyRid().equals(ontologyRid))
        .toList();
  }

  List<Session> all() {
    return byAgent.values().stream().flatMap(List::stream).toList();
  }

  int agents() {
    return byAgent.size();
  }

  void changed(Session session) {
    changed.add(session);
  }

  /** Those that have begun, ended, or opened or closed a tunnel since the last call. */
  Set<Session> takeChanged() {
    Set<Session> taken = Set.copyOf(changed);
    taken.forEach(changed::remove);
    return taken;
  }
}
