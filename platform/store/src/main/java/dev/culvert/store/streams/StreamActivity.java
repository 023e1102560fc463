package dev.culvert.store.streams;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a stream has been sent.
 *
 * @param rows how many keys it holds
 * @param events how many changes it has stored
 * @param rejected how many rows were past a limit or did not fit an object type
 */
public record StreamActivity(
    long rows, long events, long rejected, @Nullable Instant lastHeartbeatAt, Status status) {

  /** Whether a publisher has been heard lately. */
  public enum Status {
    LIVE,
    SILENT;

    /** Three heartbeats. */
    private static final Duration PATIENCE = Duration.ofSeconds(45);

    public static Status of(@Nullable Instant lastHeartbeat, Instant now) {
      return lastHeartbeat != null && now.isBefore(lastHeartbeat.plus(PATIENCE)) ? LIVE : SILENT;
    }
  }
}
