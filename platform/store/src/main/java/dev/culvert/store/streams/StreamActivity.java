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
 * @param rejectedKeys of how many keys the latest row was rejected, wherever that was
 * @param adapterFailure null unless its adapter's last run failed
 */
public record StreamActivity(
    long rows,
    long events,
    long rejected,
    long rejectedKeys,
    @Nullable Instant lastHeartbeatAt,
    @Nullable AdapterFailure adapterFailure,
    Status status) {
  /**
   * How an adapter fails.
   *
   * @param reason a sentence of the platform's own, with nothing that the adapter printed
   * @param since when the first of the runs failed that have in a row
   */
  public record AdapterFailure(String reason, Instant since) {}

  /** Whether a publisher has been heard lately, and if so whether its adapter works. */
  public enum Status {
    LIVE,
    FAILING,
    SILENT;

    /** Three heartbeats. */
    private static final Duration PATIENCE = Duration.ofSeconds(45);

    public static Status of(@Nullable Instant lastHeartbeat, boolean adapterFailed, Instant now) {
      if (lastHeartbeat == null || !now.isBefore(lastHeartbeat.plus(PATIENCE))) {
        return SILENT;
      }
      return adapterFailed ? FAILING : LIVE;
    }
  }
}
