package dev.culvert.relay.tunnels;

import com.google.protobuf.ByteString;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.WireException;
import dev.culvert.relay.port.Disconnects;
import io.netty.channel.Channel;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** One tunnel as the relay sees it, from the order to an agent until either connection ends. */
final class RelayedTunnel {
  private static final Logger LOG = LoggerFactory.getLogger(RelayedTunnel.class);

  private final ByteString ticket;
  private final AgentSession session;
  private final String buildRid;
  private final AtomicLong bytes = new AtomicLong();
  private final Runnable onClose;
  private final CompletableFuture<RelayedTunnel> agentJoined = new CompletableFuture<>();
  private @Nullable TunnelEnd agent;
  private @Nullable TunnelEnd worker;
  private @Nullable Future<?> workerDeadline;
  private boolean accepted;
  private boolean closed;

  RelayedTunnel(ByteString ticket, AgentSession session, String buildRid, Runnable onClose) {
    this.buildRid = buildRid;
    this.ticket = ticket;
    this.session = session;
    this.onClose = onClose;
  }

  ByteString ticket() {
    return ticket;
  }

  /** Completes when the agent has reached the source and joined, or with why it has not. */
  CompletableFuture<RelayedTunnel> agentJoined() {
    return agentJoined;
  }

  void carried(int count) {
    bytes.addAndGet(count);
    session.carried(count);
  }

  synchronized void accept() {
    accepted = true;
  }

  synchronized boolean isAccepted() {
    return accepted || agent != null;
  }

  /** The deadline is cancelled when the worker joins. */
  synchronized void expectWorker(Future<?> deadline) {
    workerDeadline = deadline;
  }

  /** Takes the chosen box's connection and then a worker's, each once. */
  boolean join(@Nullable Peer peer, TunnelEnd end) {
    synchronized (this) {
      if (!closed
          && agent != null
          && workerDeadline != null
          && worker == null
          && peer instanceof Peer.Worker) {
        workerDeadline.cancel(false);
        worker = end;
        agent.spliceTo(worker);
        worker.spliceTo(agent);
        return true;
      }
      if (closed || agent != null || !session.box().equals(peer)) {
        return false;
      }
      agent = end;
    }
    agentJoined.complete(this);
    return true;
  }

  synchronized Optional<TunnelEnd> opposite(TunnelEnd end) {
    return Optional.ofNullable(end.equals(agent) ? worker : agent);
  }

  /** One connection has ended. The other still gets what was read from it. */
  void finish() {
    close(Disconnects::finish);
  }

  /** Ends the tunnel now, or the wait for it. */
  void abort(WireException reason) {
    close(Disconnects::drop);
    agentJoined.completeExceptionally(reason);
  }

  private void close(Consumer<Channel> closer) {
    List<TunnelEnd> ends;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      ends = Stream.of(agent, worker).filter(Objects::nonNull).toList();
    }
    ends.forEach(end -> closer.accept(end.channel()));
    session.remove(this);
    onClose.run();
    if (!ends.isEmpty()) {
      log(
          buildRid,
          "A tunnel to agent " + session.agentName() + " has ended after " + bytes + " bytes");
    }
  }

  /** Logs a line that a search for the build finds. */
  static void log(String buildRid, String line) {
    MDC.put("build", buildRid);
    LOG.info("{}", line);
    MDC.remove("build");
  }
}
