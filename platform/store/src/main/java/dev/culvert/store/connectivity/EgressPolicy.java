package dev.culvert.store.connectivity;

import dev.culvert.store.resources.Resource;
import java.util.List;

/** A stored egress policy, with its agents in the order in which they are tried. */
public record EgressPolicy(Resource resource, EgressDefinition definition, List<String> agentRids) {
  boolean leadsTo(String host, int port) {
    return definition.host().equals(host) && definition.port() == port;
  }
}
