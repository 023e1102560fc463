package dev.culvert.server.agents;

import dev.culvert.store.resources.Resource;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Whether something on a site is connected.
 *
 * @param lastSeenAt null if it never was
 */
public record OnlineStatus(boolean connected, @Nullable Instant lastSeenAt) {
  /** An agent is connected while one of its boxes is. */
  public static OnlineStatus ofAgent(Handle handle, Resource agent) {
    AgentState state =
        AgentState.of(
            agent,
            false,
            false,
            AgentPresence.boxes(handle, agent.ontologyRid(), agent.rid())
                .getOrDefault(agent.rid(), List.of()));
    return new OnlineStatus(state.status() == AgentState.Status.ONLINE, state.lastSeenAt());
  }
}
