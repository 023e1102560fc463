package dev.culvert.server.agents;

import org.jspecify.annotations.Nullable;

/** What a user says of an agent. All else is the site's to decide. */
public record AgentDefinition(String apiName, @Nullable String displayName) {
  String name() {
    return displayName == null ? apiName : displayName;
  }
}
