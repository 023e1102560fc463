package dev.culvert.agent.publisher;

import dev.culvert.proto.v1.PublishReply;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.PublishingGrpc;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One call to the platform, on a connection of its own. Its end is thrown to whoever reads. */
final class UplinkCall implements AutoCloseable {
  private final PlatformLink platform;
  private final ManagedChannel channel;
  private final Signal signal;
  private final StreamObserver<PublishRequest> requests;
  private final Queue<PublishReply> replies = new ConcurrentLinkedQueue<>();
  private volatile @Nullable StatusRuntimeException end;

  UplinkCall(PlatformLink platform, Signal signal) {
    this.platform = platform;
    this.channel = platform.dial().get();
    this.signal = signal;
    this.requests = PublishingGrpc.newStub(channel).publish(new Replies());
  }

  void send(PublishRequest.Builder request) {
    requests.onNext(request.build());
  }

  /** For use while no other reply is due. */
  PublishReply ask(PublishRequest.Builder request) {
    send(request);
    PublishReply reply;
    do {
      signal.await(this::hasNews);
      reply = poll();
    } while (reply == null);
    return reply;
  }

  boolean hasNews() {
    return end != null || !replies.isEmpty();
  }

  @Nullable PublishReply poll() {
    StatusRuntimeException ended = end;
    PublishReply reply = replies.poll();
    if (reply == null && ended != null) {
      throw ended;
    }
    if (reply != null && reply.hasRelays()) {
      platform.learn().accept(reply.getRelays());
    }
    return reply;
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private final class Replies implements StreamObserver<PublishReply> {
    @Override
    public void onNext(PublishReply reply) {
      replies.add(reply);
      signal.raise();
    }

    @Override
    public void onError(Throwable failure) {
      end = Status.fromThrowable(failure).asRuntimeException(Status.trailersFromThrowable(failure));
      signal.raise();
    }

    @Override
    public void onCompleted() {
      onError(Status.UNAVAILABLE.withDescription("the platform ended the call").asException());
    }
  }
}
