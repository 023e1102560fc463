package dev.culvert.worker.tunnel;

import com.google.common.base.Enums;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Why each way to a source failed, and which of the reasons the user is given. */
final class TunnelFailures {
  private final List<CulvertException> all = new ArrayList<>();

  void refused(WireException refusal) {
    WireFailure failure = refusal.failure();
    ErrorCode code = Enums.getIfPresent(ErrorCode.class, failure.getCode()).or(ErrorCode.INTERNAL);
    all.add(
        new CulvertException(
            new Failure(code, failure.getMessage(), failure.getHint()),
            failure.getRetryable(),
            null));
  }

  void unreachable(HostPort relay, String reason, Exception cause) {
    all.add(
        CulvertException.retryable(
            ErrorCode.AGENT_OFFLINE,
            "The worker cannot reach the relay at " + relay + ", and so no agent (" + reason + ").",
            "Check that the relay is running, and read its log.",
            cause));
  }

  /**
   * What an agent found says more than that another is offline. Else the first, the likeliest way.
   */
  CulvertException best() {
    return all.stream()
        .min(Comparator.comparing(each -> each.code() == ErrorCode.AGENT_OFFLINE))
        .orElseGet(
            () ->
                CulvertException.retryable(
                    ErrorCode.AGENT_OFFLINE,
                    "No relay has joined the platform, so no agent can be reached.",
                    "Start one with culvert serve --roles relay.",
                    null));
  }
}
