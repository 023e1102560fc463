package dev.culvert.server.streams;

import dev.culvert.proto.v1.PublishReply;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Faults;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the requests of one call in order, reading each while the one before it is stored. It
 * takes no more than that, and none while replies are not being read, so nothing piles up.
 */
final class PublishCall implements StreamObserver<PublishRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(PublishCall.class);

  private final ServerCallStreamObserver<PublishReply> replies;
  private final Handler handler;
  private final Executor writers;
  private CompletableFuture<Void> answering = CompletableFuture.completedFuture(null);
  private boolean requested = true;
  private volatile boolean ended;

  interface Handler {
    /** Does the work that depends on no earlier answer, and returns the rest. */
    Supplier<PublishReply.Builder> read(PublishRequest request);
  }

  PublishCall(ServerCallStreamObserver<PublishReply> replies, Handler handler, Executor writers) {
    this.replies = replies;
    this.handler = handler;
    this.writers = writers;
    replies.disableAutoRequest();
    replies.setOnReadyHandler(this::requestNext);
    replies.setOnCancelHandler(() -> ended = true);
    replies.request(1);
  }

  @Override
  public void onNext(PublishRequest request) {
    requested = false;
    try {
      Supplier<PublishReply.Builder> rest = handler.read(request);
      answering.join();
      if (!ended) {
        answering = CompletableFuture.runAsync(() -> answer(rest), writers);
        requestNext();
      }
    } catch (RuntimeException e) {
      answering.join();
      fail(e);
    }
  }

  private void answer(Supplier<PublishReply.Builder> rest) {
    try {
      replies.onNext(rest.get().build());
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private void requestNext() {
    if (!requested && !ended && replies.isReady()) {
      requested = true;
      replies.request(1);
    }
  }

  private void fail(Throwable thrown) {
    if (!ended) {
      ended = true;
      replies.onError(forPublisher(thrown).toStatus());
    }
  }

  /** Whatever is not the publisher's own doing may pass, and it has nowhere else to send. */
  private static WireException forPublisher(Throwable thrown) {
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

  @Override
  public void onError(Throwable publisherWentAway) {
    ended = true;
  }

  @Override
  public void onCompleted() {
    answering.join();
    if (!ended) {
      ended = true;
      replies.onCompleted();
    }
  }
}
