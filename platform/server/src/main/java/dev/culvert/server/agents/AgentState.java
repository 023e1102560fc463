package dev.culvert.server.agents;

import dev.culvert.store.resources.Resource;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An agent as users see it.
 *
 * @param version of the box that was seen last
 * @param instances how many of its boxes are online
 * @param bytes what its tunnels have carried over the link, as of the last that opened or closed
 */
public record AgentState(
    String rid,
    String apiName,
    String displayName,
    Status status,
    @Nullable String version,
    @Nullable Instant lastSeenAt,
    int instances,
    int openTunnels,
    long bytes,
    List<Box> boxes) {

  public enum Status {
    /** No box has enrolled, or none since it was revoked. */
    PENDING,
    ONLINE,
    OFFLINE,
    /** After a restore, until the admin confirms it. */
    SUSPENDED,
    REVOKED
  }

  /**
   * One of the machines that run under the agent's name.
   *
   * @param relays the names of those that it is connected to
   */
  public record Box(
      String id,
      Status status,
      @Nullable String version,
      Instant enrolledAt,
      @Nullable Instant lastSeenAt,
      int openTunnels,
      long bytes,
      List<String> relays) {}

  static AgentState of(Resource agent, boolean revoked, boolean suspended, List<Box> boxes) {
    int online = (int) boxes.stream().filter(box -> box.status() == Status.ONLINE).count();
    Status status = online > 0 ? Status.ONLINE : Status.OFFLINE;
    if (boxes.stream().allMatch(box -> box.status() == Status.REVOKED)) {
      status = revoked ? Status.REVOKED : Status.PENDING;
    }
    if (suspended && !revoked) {
      status = Status.SUSPENDED;
    }
    Optional<Box> latest =
        boxes.stream()
            .max(
                Comparator.comparing(
                    box -> Objects.requireNonNullElse(box.lastSeenAt(), Instant.MIN)));
    return new AgentState(
        agent.rid(),
        agent.apiName(),
        agent.definition(AgentDefinition.class).name(),
        status,
        latest.map(Box::version).orElse(null),
        latest.map(Box::lastSeenAt).orElse(null),
        online,
        boxes.stream().mapToInt(Box::openTunnels).sum(),
        boxes.stream().mapToLong(Box::bytes).sum(),
        boxes);
  }
}
