package dev.culvert.server.automations.effects;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;

/**
 * Reads a short reply to its end, so that the connection can be used again, and drops any other.
 */
final class DiscardedReply implements HttpResponse.BodySubscriber<Boolean> {
  private static final int MOST_BYTES = 64 << 10;

  private final CompletableFuture<Boolean> whole = new CompletableFuture<>();
  private long bytes;

  DiscardedReply(Duration patience) {
    var unused = whole.completeOnTimeout(false, patience.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public CompletionStage<Boolean> getBody() {
    return whole;
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    var unused =
        whole.thenAccept(
            ended -> {
              if (!ended) {
                subscription.cancel();
              }
            });
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    bytes += buffers.stream().mapToLong(ByteBuffer::remaining).sum();
    if (bytes > MOST_BYTES) {
      whole.complete(false);
    }
  }

  @Override
  public void onError(Throwable thrown) {
    whole.complete(false);
  }

  @Override
  public void onComplete() {
    whole.complete(true);
  }
}
