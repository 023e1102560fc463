package dev.culvert.agent.publisher;

import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.proto.v1.PublishHello;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.PublishWelcome;
import dev.culvert.proto.wire.Backoff;
import dev.culvert.proto.wire.WireException;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a session open, through any failure that may pass. */
final class Uplink {
  private static final Logger LOG = LoggerFactory.getLogger(Uplink.class);

  private final PlatformLink platform;
  private final PublishHello.Builder hello;
  private final StateDirectory state;
  private final Resumption resumption;
  private final LocalStream local;
  private final Signal signal;
  private final PublisherSettings settings;
  private volatile int maxRowBytes = 1 << 20;
  private volatile boolean tried;
  private final Set<String> troubles = new HashSet<>();

  Uplink(
      PlatformLink platform,
      PublishKey key,
      long run,
      StateDirectory state,
      Resumption resumption,
      LocalStream local,
      Signal signal,
      PublisherSettings settings) {
    this.platform = platform;
    this.hello =
        PublishHello.newBuilder()
            .setProtocol(PublishKey.PROTOCOL)
            .setSecret(key.invitation().secret())
            .setStreamRid(key.streamRid())
            .setRun(run);
    this.state = state;
    this.resumption = resumption;
    this.local = local;
    this.signal = signal;
    this.settings = settings;
  }

  /** The platform's limit, or its default until it has been reached. */
  int maxRowBytes() {
    return maxRowBytes;
  }

  /** Whether the first attempt to connect has either worked or failed. */
  boolean hasTried() {
    return tried;
  }

  /**
   * Ends only by throwing: a failure that will not pass, or the publisher's stop.
   *
   * @param adapter null if the publisher reads stdin
   */
  void run(@Nullable AdapterHealth adapter) throws IOException {
    Duration longest = settings.longestRedial();
    Backoff backoff = new Backoff(longest.dividedBy(32), longest);
    for (int failures = 1; ; failures++) {
      long settled = state.checkpoint().settled();
      long start = System.nanoTime();
      try (UplinkCall session = new UplinkCall(platform, signal)) {
        publish(session, adapter);
      } catch (StatusRuntimeException e) {
        tried = true;
        signal.raise();
        report(platform.explain().apply(e));
      }
      if (state.checkpoint().settled() != settled
          || System.nanoTime() - start > 10 * longest.toNanos()) {
        failures = 1;
      }
      signal.sleep(backoff.jitteredDelay(failures, ThreadLocalRandom.current()).toNanos());
    }
  }

  private void publish(UplinkCall session, @Nullable AdapterHealth adapter) throws IOException {
    hello.clearOwnRuns().addAllOwnRuns(resumption.ownRuns());
    if (adapter != null) {
      hello.setAdapter(adapter.reportAt(-1));
    }
    PublishWelcome welcome = session.ask(PublishRequest.newBuilder().setHello(hello)).getWelcome();
    hello.setLastSession(welcome.getSession());
    maxRowBytes = welcome.getLimits().getRowBytes();
    LOG.info("Publishing to stream {}.", welcome.getStreamName());
    troubles.clear();
    Batcher batcher = resumption.resume(session, welcome);
    tried = true;
    signal.raise();
    new Sender(
            session,
            batcher,
            local,
            state,
            signal,
            welcome.getLimits(),
            settings.heartbeat(),
            adapter)
        .run();
  }

  private void report(WireException failure) {
    if (!failure.failure().getRetryable()) {
      throw failure;
    }
    String message = failure.getMessage() + " " + failure.failure().getHint();
    if (troubles.add(message)) {
      LOG.warn("{} Changes are spooled meanwhile.", message);
    }
  }
}
