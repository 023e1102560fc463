package dev.culvert.proto.wire;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import dev.culvert.proto.v1.PulseGrpc;
import dev.culvert.proto.v1.PulseReply;
import dev.culvert.proto.v1.PulseRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.netty.handler.ssl.SslContext;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A channel to whichever of several like processes answers. It pings each, and keeps to one until
 * that fails: gRPC's own balancers would go on calling a process that is frozen, or cut off from
 * the database.
 */
public final class FailoverChannel extends Channel implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FailoverChannel.class);
  private static final String LOST = "the connection was lost";
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Liveness LIVENESS =
      new Liveness(Duration.ofSeconds(10), Duration.ofSeconds(15));

  private final String kind;
  private final Supplier<List<HostPort>> addresses;
  private final SslContext tls;
  private final ScheduledExecutorService timer = Timers.named("links");
  private final List<Link> links = new CopyOnWriteArrayList<>();

  /** Shut down, so that it refuses each call as any other failed channel would. */
  private final ManagedChannel nowhere;

  private volatile @Nullable Link chosen;

  /** The kind is what messages call the processes, such as "server". */
  public FailoverChannel(String kind, Supplier<List<HostPort>> addresses, SslContext tls) {
    this.kind = kind;
    this.addresses = addresses;
    this.tls = tls;
    nowhere = RelayChannels.to(new HostPort("localhost", 1), tls, LIVENESS).build().shutdownNow();
    Timers.repeat(timer, Duration.ofSeconds(1), this::pingAll);
  }

  /** Throws, with the reason for each, unless one answers. If none did last time, it asks again. */
  public void require() {
    if (pick().isPresent()) {
      return;
    }
    CompletableFuture<Boolean> found = new CompletableFuture<>();
    CompletableFuture<?>[] pings =
        pingAll().stream()
            .map(
                ping -> ping.thenAccept(answered -> pick().ifPresent(link -> found.complete(true))))
            .toArray(CompletableFuture[]::new);
    CompletableFuture.anyOf(found, CompletableFuture.allOf(pings)).join();
    if (pick().isEmpty()) {
      throw absence();
    }
  }

  /** Never blocks. While none answers, the call fails as UNAVAILABLE. */
  @Override
  public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
    // One that was merely slow to answer is still better than none.
    return pick()
        .or(() -> links.stream().filter(Link::isConnected).findFirst())
        .map(link -> link.channel)
        .orElse(nowhere)
        .newCall(method, options);
  }

  @Override
  public String authority() {
    return kind;
  }

  @Override
  public synchronized void close() {
    timer.shutdownNow();
    links.forEach(link -> link.channel.shutdownNow());
  }

  private Optional<Link> pick() {
    Link present = chosen;
    if (present != null && present.answers()) {
      return Optional.of(present);
    }
    List<Link> answering = links.stream().filter(Link::answers).toList();
    if (answering.isEmpty()) {
      return Optional.empty();
    }
    Link next = answering.get(ThreadLocalRandom.current().nextInt(answering.size()));
    chosen = next;
    return Optional.of(next);
  }

  private WireException absence() {
    if (links.isEmpty()) {
      return WireException.retryable(
          "UNAVAILABLE", "no " + kind + " is running", "Start one: culvert serve --roles " + kind);
    }
    return WireException.retryable(
        "UNAVAILABLE",
        links.stream()
            .map(link -> link.address + " (" + link.trouble + ")")
            .collect(Collectors.joining(", ", "no " + kind + " answers: ", "")),
        "Check that one is running, and that its --internal-listen can be reached from here.");
  }

  private List<CompletableFuture<?>> pingAll() {
    try {
      follow(addresses.get());
    } catch (RuntimeException e) {
      LOG.debug("keeping the {}s that are known", kind, e);
    }
    return links.stream().<CompletableFuture<?>>map(Link::ping).toList();
  }

  private synchronized void follow(List<HostPort> wanted) {
    List<Link> gone = links.stream().filter(link -> !wanted.contains(link.address)).toList();
    links.removeAll(gone);
    gone.forEach(link -> link.channel.shutdown());
    for (HostPort address : wanted) {
      if (!timer.isShutdown() && links.stream().noneMatch(link -> link.address.equals(address))) {
        links.add(new Link(address));
      }
    }
  }

  private final class Link {
    private final HostPort address;
    private final ManagedChannel channel;
    private volatile boolean answered;
    private volatile String trouble = LOST;
    private CompletableFuture<?> ping = CompletableFuture.completedFuture(null);

    Link(HostPort address) {
      this.address = address;
      // gRPC wants a name that a URI can hold, which not every host has.
      channel = RelayChannels.to(address, tls, LIVENESS).overrideAuthority("culvert").build();
    }

    boolean isConnected() {
      return channel.getState(false) == ConnectivityState.READY;
    }

    boolean answers() {
      return answered && isConnected();
    }

    synchronized CompletableFuture<?> ping() {
      if (ping.isDone()) {
        CompletableFuture<?> next = new CompletableFuture<>();
        ping = next;
        channel.resetConnectBackoff();
        Futures.addCallback(
            PulseGrpc.newFutureStub(channel)
                .withDeadlineAfter(PATIENCE)
                .feel(PulseRequest.getDefaultInstance()),
            new FutureCallback<PulseReply>() {
              @Override
              public void onSuccess(@Nullable PulseReply reply) {
                answered = true;
                next.complete(null);
              }

              @Override
              public void onFailure(Throwable thrown) {
                failed(thrown);
                next.complete(null);
              }
            },
            Runnable::run);
      }
      return ping;
    }

    private void failed(Throwable thrown) {
      boolean silent = Status.fromThrowable(thrown).getCode() == Status.Code.DEADLINE_EXCEEDED;
      trouble =
          silent
              ? "it is silent"
              : Objects.requireNonNullElse(Throwables.getRootCause(thrown).getMessage(), LOST);
      if (answered && !timer.isShutdown()) {
        LOG.warn("The {} at {} does not answer: {}", kind, address, trouble);
      }
      answered = false;
      if (silent && pick().isPresent()) {
        // Its calls end now, so that their callers try the other. The next round dials it anew.
        links.remove(this);
        channel.shutdownNow();
      }
    }
  }
}
