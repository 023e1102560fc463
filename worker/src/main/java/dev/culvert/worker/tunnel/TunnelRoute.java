package dev.culvert.worker.tunnel;

import dev.culvert.proto.wire.HostPort;
import java.util.List;

/**
 * The way to one source, and on whose behalf.
 *
 * @param agentRids the agents to try, in order; none means that the worker dials the host itself
 * @param buildRid the build, or a word such as {@code test}; the site sees it in its audit log
 * @param cancel marks a connection that only cancels a query; it passes the agent's tunnel limit
 */
public record TunnelRoute(
    String ontologyRid,
    List<String> agentRids,
    String host,
    int port,
    String buildRid,
    boolean cancel) {

  public TunnelRoute {
    agentRids = List.copyOf(agentRids);
  }

  public boolean isDirect() {
    return agentRids.isEmpty();
  }

  public TunnelRoute forCancel() {
    return new TunnelRoute(ontologyRid, agentRids, host, port, buildRid, true);
  }

  HostPort target() {
    return new HostPort(host, port);
  }
}
