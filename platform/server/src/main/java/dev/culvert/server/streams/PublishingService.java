package dev.culvert.server.streams;

import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import dev.culvert.proto.publishing.Allowance;
import dev.culvert.proto.publishing.Batches;
import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.proto.v1.PublishAck;
import dev.culvert.proto.v1.PublishBatch;
import dev.culvert.proto.v1.PublishHello;
import dev.culvert.proto.v1.PublishLimits;
import dev.culvert.proto.v1.PublishReply;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.PublishWelcome;
import dev.culvert.proto.v1.PublishingGrpc;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Faults;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The platform's end of the publishing protocol. Its calls block on the database. */
public final class PublishingService extends PublishingGrpc.PublishingImplBase {
  private static final Logger LOG = LoggerFactory.getLogger(PublishingService.class);

  /** What a relay carries, less room for the rest of a message. */
  private static final int MAX_BATCH_BYTES = RelayChannels.MAX_MESSAGE_BYTES - (1 << 20);

  private final Database database;
  private final Limits limits;
  private final Consumers consumers;
  private final PublishLimits announced;
  private final Map<Integer, Allowance> allowances =
      CacheBuilder.newBuilder()
          .expireAfterAccess(Duration.ofMinutes(2))
          .<Integer, Allowance>build()
          .asMap();

  public PublishingService(Database database, Limits limits, Consumers consumers) {
    this.database = database;
    this.limits = limits;
    this.consumers = consumers;
    int batchBytes = (int) Math.min(limits.get(Limit.PUBLISH_BYTES), MAX_BATCH_BYTES);
    this.announced =
        PublishLimits.newBuilder()
            .setRowBytes((int) Math.min(limits.get(Limit.STREAM_ROW_BYTES), MAX_BATCH_BYTES))
            .setBatchRows(Ints.saturatedCast(limits.get(Limit.PUBLISH_ROWS)))
            .setBatchBytes(batchBytes)
            .setBatchesPerMinute(Ints.saturatedCast(limits.get(Limit.PUBLISHES_PER_MINUTE)))
            .build();
  }

  @Override
  public StreamObserver<PublishRequest> publish(StreamObserver<PublishReply> replies) {
    return new Call((ServerCallStreamObserver<PublishReply>) replies);
  }

  /** Whatever is not the publisher's own doing may pass, and it has nowhere else to send. */
  private static WireException forPublisher(RuntimeException thrown) {
    if (thrown instanceof WireException ready) {
      return ready;
    }
    CulvertException failure = Faults.explain(thrown);
    boolean ours = failure.code() == ErrorCode.INTERNAL || failure.code() == ErrorCode.UNAVAILABLE;
    if (failure.code() == ErrorCode.INTERNAL) {
      LOG.error("a publish failed", thrown);
    }
    return new WireException(
        WireFailure.newBuilder()
            .setCode(failure.code().name())
            .setMessage(failure.failure().message())
            .setHint(failure.failure().hint())
            .setRetryable(ours || failure.isRetryable())
            .build(),
        null);
  }

  /** Takes the next request only when the last reply has gone, so that none pile up. */
  private final class Call implements StreamObserver<PublishRequest> {
    private final ServerCallStreamObserver<PublishReply> replies;
    private @Nullable PublishSession session;
    private boolean requested;
    private boolean ended;

    Call(ServerCallStreamObserver<PublishReply> replies) {
      this.replies = replies;
      replies.disableAutoRequest();
      replies.setOnReadyHandler(this::requestNext);
      replies.setOnCancelHandler(() -> ended = true);
      requested = true;
      replies.request(1);
    }

    private void requestNext() {
      if (!requested && !ended && replies.isReady()) {
        requested = true;
        replies.request(1);
      }
    }

    @Override
    public void onNext(PublishRequest request) {
      requested = false;
      try {
        replies.onNext(answer(request).build());
        requestNext();
      } catch (RuntimeException e) {
        ended = true;
        replies.onError(forPublisher(e).toStatus());
      }
    }

    private PublishReply.Builder answer(PublishRequest request) {
      PublishReply.Builder reply = PublishReply.newBuilder();
      if (session == null && request.hasHello()) {
        return reply.setWelcome(welcome(request.getHello()));
      } else if (session != null && request.hasHashes()) {
        return reply.setHashes(session.hashesAfter(request.getHashes().getAfter()));
      } else if (session != null) {
        Optional<PublishBatch> batch = Batches.unpack(request);
        if (batch.isPresent()) {
          return reply.setAck(take(session, batch.get()));
        }
      }
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "a publishing session has one hello, and has it first",
          "Publish with culvert-agent pipe.");
    }

    private PublishWelcome.Builder welcome(PublishHello hello) {
      PublishKeys.Grant grant =
          database.query(
              handle -> PublishKeys.authenticate(handle, hello.getSecret(), hello.getStreamRid()));
      if (hello.getProtocol() != PublishKey.PROTOCOL) {
        throw new CulvertException(
            ErrorCode.CONFLICT,
            "the publisher speaks protocol %s, and the platform %s"
                .formatted(hello.getProtocol(), PublishKey.PROTOCOL),
            "Install the site package that this platform serves.");
      }
      session = new PublishSession(database, limits, consumers, grant);
      return session.open(hello).setLimits(announced);
    }

    private PublishAck take(PublishSession open, PublishBatch batch) {
      if (batch.getChangesCount() == 0) {
        return open.heartbeat();
      }
      limits.check(Limit.PUBLISH_ROWS, batch.getChangesCount(), "the number of rows in a publish");
      if (batch.getChangesCount() > 1) {
        long bytes = batch.getChangesList().stream().mapToLong(each -> each.getRow().size()).sum();
        limits.check(Limit.PUBLISH_BYTES, bytes, "the size of a publish");
      }
      long now = System.nanoTime();
      int rate = announced.getBatchesPerMinute();
      Allowance allowance =
          allowances.computeIfAbsent(open.stream().id(), id -> new Allowance(rate, rate, now));
      if (!allowance.take(now)) {
        CulvertException exceeded =
            limits.exceeded(Limit.PUBLISHES_PER_MINUTE, "the number of publishes a minute");
        throw new CulvertException(exceeded.failure(), true, null);
      }
      return open.store(batch);
    }

    @Override
    public void onError(Throwable publisherWentAway) {
      ended = true;
    }

    @Override
    public void onCompleted() {
      if (!ended) {
        ended = true;
        replies.onCompleted();
      }
    }
  }
}
